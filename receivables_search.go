package maxpay

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// earlyUpload is how many days before its issue date a record that shows no such date is looked for.
const earlyUpload = 10

// receivableSearch finds a document's records, however they were named.
type receivableSearch struct {
	col   *collection[Receivable, *Receivable]
	index *paging.Index[Receivable, samedoc.Document, samedoc.Key]

	refusesFilter atomic.Bool
	// keepsExternalID is set once a stored record has shown one.
	keepsExternalID atomic.Bool
	// unnamed has, for each ReceivableType, the id of a live record that shows no name.
	unnamed sync.Map
	// usedAccounts has the ids of the accounts that were seen to hold a record.
	usedAccounts sync.Map
}

func newReceivableService(c *Client) *ReceivableService {
	s := &ReceivableService{}
	s.col.c, s.col.path = c, "/receivables"
	s.search.col = &s.col
	s.search.index = paging.NewIndex(paging.Source[Receivable, samedoc.Document, samedoc.Key]{
		List: s.search.list(ReceivableFilter{}), Summarize: s.search.summarize, Get: s.col.getIfThere,
	})
	return s
}

func (p *ReceivableParams) document() samedoc.Document {
	return samedoc.Document{
		AccountID: p.AccountID, Type: string(p.Type), LegalNumber: p.LegalNumber, ExternalID: p.ExternalID,
		Cents: p.Amount.Cents(), IssueDate: p.IssueDate.String(),
	}
}

func (r *Receivable) document() samedoc.Document {
	return samedoc.Document{
		AccountID: r.AccountID, Type: string(r.Type), LegalNumber: r.LegalNumber, ExternalID: r.ExternalID,
		Cents: r.Amount.Cents(), IssueDate: r.IssueDate.String(),
	}
}

func (s *receivableSearch) list(f ReceivableFilter) paging.List[Receivable] {
	return pagedList[Receivable](s.col.c, s.col.path, f.query())
}

func (s *receivableSearch) summarize(r *Receivable) (samedoc.Document, []samedoc.Key) {
	d := r.document()
	s.usedAccounts.LoadOrStore(r.AccountID, true)
	if d.ExternalID != "" {
		s.keepsExternalID.Store(true)
	}
	if d.IsUnnamed() && r.Status != ReceivableDisabled {
		s.unnamed.Store(r.Type, r.ID)
	}
	return d, samedoc.StoredKeys(d)
}

func (s *receivableSearch) hasRecords(accountID int64) bool {
	_, used := s.usedAccounts.Load(accountID)
	return used
}

// narrowLists are where p's records can be. With no issue date they can be anywhere.
func (s *receivableSearch) narrowLists(p *ReceivableParams) []paging.List[Receivable] {
	if p.IssueDate.IsZero() {
		return nil
	}
	lists := []paging.List[Receivable]{
		s.list(ReceivableFilter{AccountID: p.AccountID}),
		s.list(ReceivableFilter{FromIssueDate: p.IssueDate, ToIssueDate: p.IssueDate}),
	}
	if p.LegalNumber == "" {
		recent := ReceivableFilter{FromDate: p.IssueDate.AddDays(-earlyUpload).Time(lenient.Argentina)}
		lists = append(lists, filteredByExternalID(s.col, recent.query(), p.ExternalID, &s.refusesFilter))
	}
	return lists
}

// likeness leaves out a number with no letter that has another amount on another
// account. Each letter is numbered from 1, so there are many, and each would cost requests.
func likeness(wanted, stored samedoc.Document) samedoc.Likeness {
	return samedoc.Compare(wanted, stored, wanted.AccountID == stored.AccountID || wanted.Cents == stored.Cents)
}

// find is the [lookup.Write.Find] of p.
func (s *receivableSearch) find(ctx context.Context, p *ReceivableParams, skip []int64) (lookup.Found[Receivable], error) {
	wanted := p.document()
	records, searchErr := s.index.Find(ctx, paging.Search[Receivable, samedoc.Document, samedoc.Key]{
		Keys: samedoc.SearchKeys(wanted), Narrow: s.narrowLists(p),
		Matches: func(id int64, stored samedoc.Document) bool {
			l := likeness(wanted, stored)
			isRuledOut := l == samedoc.Different || (l == samedoc.Unnamed && s.keepsExternalID.Load())
			return !isRuledOut && !slices.Contains(skip, id)
		},
	})

	var found lookup.Found[Receivable]
	for _, r := range records {
		l, err := s.confirmLikeness(ctx, wanted, r)
		switch {
		case err != nil:
			return found, err
		case l.Same():
			found.Same = append(found.Same, r)
		case l == samedoc.Unnamed:
			found.Unnamed = append(found.Unnamed, r)
		case l != samedoc.Different && r.Status != ReceivableDisabled:
			found.Contested = append(found.Contested, r)
		}
	}
	return found, searchErr
}

// confirmLikeness asks what the record alone cannot say.
func (s *receivableSearch) confirmLikeness(ctx context.Context, wanted samedoc.Document, r *Receivable) (samedoc.Likeness, error) {
	l := likeness(wanted, r.document())
	if l == samedoc.Unnamed {
		entry, err := s.col.c.sender.Recall(ctx, s.unnamedKey(r.ID))
		if s.keepsExternalID.Load() || entry.State == idem.Done {
			return samedoc.Different, err
		}
		return l, err
	}

	forOtherBuyer := samedoc.Compare(wanted, r.document(), false)
	if wanted.AccountID == r.AccountID || l == forOtherBuyer {
		return l, nil
	}
	same, err := s.haveOneBuyer(ctx, wanted.AccountID, r.AccountID)
	if !same {
		return forOtherBuyer, err
	}
	return l, err
}

// haveOneBuyer says yes if the credentials may not read accounts: a mismatch is safer than a second record.
func (s *receivableSearch) haveOneBuyer(ctx context.Context, accountID, otherID int64) (bool, error) {
	var taxIDs []string
	for _, id := range []int64{accountID, otherID} {
		account, err := s.col.c.Accounts.GetWithOwner(ctx, id)
		if statusOf(err) == http.StatusForbidden {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		taxIDs = append(taxIDs, account.ClientTaxID())
	}
	return taxIDs[0] != "" && taxIDs[0] == taxIDs[1], nil
}

// unnamedKey is the journal's key for a record that shows no name. It is a stored format.
func (s *receivableSearch) unnamedKey(id int64) string {
	return identity{resource: "record", businessKey: [3]string{formatID(id)}}.key(s.col.c.company, 0)
}

// noteStored tells the journal that a record with no name has an owner, so that
// an identical document with another external id is not taken for it.
func (s *receivableSearch) noteStored(ctx context.Context, key string, r *Receivable) {
	if r.ExternalID != "" {
		s.keepsExternalID.Store(true)
	}
	if !r.document().IsUnnamed() {
		return
	}
	// An entry that is still in doubt has yet to find the record, so it must not be hidden.
	// If either step fails, an identical document is reported as unknown, which is safe.
	entry, _ := s.col.c.sender.Recall(ctx, key)
	if entry.State == idem.Done {
		_ = s.col.c.sender.SettleApplied(ctx, s.unnamedKey(r.ID), []byte("{}"))
	}
}

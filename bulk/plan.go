package bulk

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
	"unique"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// earlyUpload is how many days before its issue date a document may have been
// uploaded. One that came earlier still is caught by its legal number, if spelled the same.
const earlyUpload = 10

// stored is the little that an upload keeps of a receivable, since it may hold a million.
type stored struct {
	id, accountID, parentID int64
	amount                  maxpay.Amount
	legalNumber, externalID string
	issueDate, dueDate      maxpay.Date
	kind                    unique.Handle[kind]
	claimed                 bool // by a row
}

type kind struct {
	typ      maxpay.ReceivableType
	status   maxpay.ReceivableStatus
	currency string
}

func keep(r *maxpay.Receivable) stored {
	return stored{
		id: r.ID, accountID: r.AccountID, parentID: r.ParentID, amount: r.Amount,
		legalNumber: r.LegalNumber, externalID: r.ExternalID, issueDate: r.IssueDate, dueDate: r.DueDate,
		kind: unique.Make(kind{r.Type, r.Status, r.Currency}),
	}
}

func (s *stored) receivable() maxpay.Receivable {
	k := s.kind.Value()
	return maxpay.Receivable{
		ID: s.id, AccountID: s.accountID, ParentID: s.parentID, Amount: s.amount, LegalNumber: s.legalNumber,
		Type: k.typ, Status: k.status, Currency: k.currency,
	}
}

// plan finds what the server has, and ends the rows that are not to be sent.
func (u *upload) plan(ctx context.Context) {
	u.begin(Planning, 0)
	u.groupBuyers()
	rows := 0
	earliest := maxpay.DateOf(time.Now()) // what is dated ahead may be stored already
	for d := range u.sought() {
		if rows++; d.IssueDate.Cmp(earliest) < 0 {
			earliest = d.IssueDate
		}
	}
	u.since = earliest.AddDays(-earlyUpload).Time(time.UTC)

	var found sync.WaitGroup
	found.Go(func() { u.findBuyers(ctx) })
	if rows >= smallestBatch && !u.opts.DryRun {
		found.Go(func() { u.markNewest(ctx) })
	}
	// Most buyers have one account, so the listing need not wait to know them.
	accounts := func() []int64 {
		found.Wait()
		var ids []int64
		for _, b := range u.buyers {
			for _, a := range b.kin {
				ids = append(ids, a.ID)
			}
		}
		return ids
	}
	unproven := u.listSince(ctx, u.since, len(u.buyers), accounts, func(r *maxpay.Receivable) bool {
		if u.stored = append(u.stored, keep(r)); len(u.stored)%pageSize == 0 {
			u.advance(pageSize)
		}
		return true
	})
	if found.Wait(); ctx.Err() != nil {
		return
	}

	u.match()
	for i, d := range u.open() {
		it := &u.items[i]
		u.Rows[i].Account = it.buyer.account
		switch {
		case it.match != 0 && (d.Type.Sign() > 0 || d.ParentLegalNumber == ""):
			u.compare(i, &u.stored[it.match-1], Unchanged)
		case it.match != 0: // it is compared once its parent is known
			u.Rows[i].Account = it.buyer.owned(u.stored[it.match-1].accountID)
		case u.isOrphan(i):
			u.end(i, Rejected, noParent)
		case it.buyer.obstacle != nil:
			u.end(i, it.buyer.outcome, it.buyer.obstacle)
		case it.buyer.account != nil && unproven[it.buyer.account.ID]:
			u.end(i, NotAttempted, unprovenAbsence)
		}
	}
}

// markNewest reads the server's clock off its newest receivable.
func (u *upload) markNewest(ctx context.Context) {
	for r, err := range u.client.Receivables.List(ctx, maxpay.ReceivableFilter{}) {
		if u.must(unlessUncounted(err)); err == nil {
			u.mark = r.CreationDate
		}
		return
	}
}

// listSince shows visit, once each, the receivables created since a time on
// about n accounts, and perhaps others. It lists by date or by account, whichever
// takes fewer requests, and returns the accounts whose list may lack rows.
func (u *upload) listSince(ctx context.Context, since time.Time, n int, accounts func() []int64, visit func(*maxpay.Receivable) (more bool)) (unproven map[int64]bool) {
	filter := maxpay.ReceivableFilter{FromDate: since}
	var visited []int64
	if total, err := u.client.Receivables.Count(ctx, filter); u.listingIsCheaper(total, err, n) {
		if total == 0 {
			return nil
		}
		var r *maxpay.Receivable
		for r, err = range u.client.Receivables.List(ctx, filter) {
			if err != nil || !visit(r) {
				break
			}
			visited = append(visited, r.ID)
		}
		if !errors.Is(err, maxpay.ErrListIncomplete) {
			u.must(err)
			return nil
		}
	}

	skip := make(map[int64]bool, len(visited))
	for _, id := range visited {
		skip[id] = true
	}
	return u.listAccounts(ctx, since, accounts(), func(r *maxpay.Receivable) {
		if !skip[r.ID] {
			visit(r)
		}
	})
}

// listAccounts is listSince by account. It never calls visit twice at once.
func (u *upload) listAccounts(ctx context.Context, since time.Time, ids []int64, visit func(*maxpay.Receivable)) (unproven map[int64]bool) {
	ids = distinct(ids)
	unproven = map[int64]bool{}
	var mu sync.Mutex
	each(ctx, len(ids), func(i int) {
		for r, err := range u.client.Receivables.List(ctx, maxpay.ReceivableFilter{AccountID: ids[i], FromDate: since}) {
			mu.Lock()
			if u.must(unlessUncounted(err)); err == nil {
				visit(r)
			} else {
				unproven[ids[i]] = true
			}
			mu.Unlock()
		}
	})
	return unproven
}

func distinct(ids []int64) []int64 {
	slices.Sort(ids)
	return slices.Compact(ids)
}

package lookup

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

const (
	// maxListAge is how long a name that another program gives to an old record can go unseen.
	maxListAge = time.Hour
	// narrowRequests is the usual cost of a buyer's accounts, their records and those of one date.
	narrowRequests = 6
)

// DocumentSource is where documents of type T are stored.
type DocumentSource[T any] struct {
	Sender *idem.Sender
	List   paging.List[T]
	// Get returns nil for a record that is not there.
	Get      func(ctx context.Context, id int64) (*T, error)
	Document func(*T) samedoc.Document
	IsVoid   func(*T) bool
	// BuyerAccounts returns an account and the others of its tax id.
	BuyerAccounts func(ctx context.Context, accountID int64) ([]int64, error)
	// RecordKey is the journal's key for a record that shows no name.
	RecordKey func(id int64) string
}

// Documents finds a document's records, however they were named.
type Documents[T any] struct {
	source DocumentSource[T]
	index  *paging.Index[T, samedoc.Document, samedoc.Key]

	// keepsExternalID is set once a stored record has shown one.
	keepsExternalID atomic.Bool
	// unnamed has, for each type, the id of a record that shows no name.
	unnamed sync.Map
	// owned has the ids of the records with no name that the journal accounts for.
	owned sync.Map
	// usedAccounts has the ids of the accounts that were seen to hold a record.
	usedAccounts sync.Map
}

// NewDocuments makes no request.
func NewDocuments[T any](source DocumentSource[T]) *Documents[T] {
	d := &Documents[T]{source: source}
	d.index = paging.NewIndex(paging.Source[T, samedoc.Document, samedoc.Key]{
		List: source.List, Get: source.Get, Summarize: d.summarize, MaxAge: maxListAge, Now: source.Sender.Now,
	})
	return d
}

func (d *Documents[T]) summarize(record *T) (samedoc.Document, []samedoc.Key) {
	stored := d.source.Document(record)
	d.usedAccounts.LoadOrStore(stored.AccountID, true)
	if stored.ExternalID != "" {
		d.keepsExternalID.Store(true)
	}
	if stored.IsUnnamed() {
		d.unnamed.Store(stored.Type, d.source.List.ID(record))
	}
	return stored, samedoc.StoredKeys(stored)
}

// Expect is [paging.Index.Expect].
func (d *Documents[T]) Expect() (done func()) { return d.index.Expect() }

// Refile lets searches find a record by the names that an edit is about to give it.
func (d *Documents[T]) Refile(record *T) {
	edited := d.source.Document(record)
	d.index.Refile(d.source.List.ID(record), edited, samedoc.StoredKeys(edited))
}

// HasRecords reports whether a search has seen a record on the account.
func (d *Documents[T]) HasRecords(accountID int64) bool {
	_, used := d.usedAccounts.Load(accountID)
	return used
}

// AnyUnnamed returns a record of the type whose external id the server may have dropped, if a search has seen one.
func (d *Documents[T]) AnyUnnamed(documentType string) (id int64, ok bool) {
	value, ok := d.unnamed.Load(documentType)
	if !ok || d.keepsExternalID.Load() {
		return 0, false
	}
	return value.(int64), true
}

// CanBe reports whether a record that the journal names can be the document's.
func (d *Documents[T]) CanBe(wanted samedoc.Document, record *T) bool {
	stored := d.source.Document(record)
	// The server may have dropped the id, or an upload may have stored the document without it.
	mayLackID := stored.ExternalID == "" && (stored.LegalNumber != "" || !d.keepsExternalID.Load())
	return stored.ExternalID == wanted.ExternalID || mayLackID || samedoc.Compare(wanted, stored, true).Same()
}

// Find is the [Write.Find] of a document. narrow is as in [paging.Search].
func (d *Documents[T]) Find(ctx context.Context, wanted samedoc.Document, narrow paging.Narrow[T], skip []int64) (Found[T], error) {
	records, searchErr := d.index.Find(ctx, paging.Search[T, samedoc.Document, samedoc.Key]{
		Keys: samedoc.SearchKeys(wanted), Narrow: narrow, NarrowRequests: narrowRequests,
		Matches: func(id int64, stored samedoc.Document) bool {
			return !slices.Contains(skip, id) && d.likeness(ctx, wanted, stored, id) != samedoc.Different
		},
	})

	var found Found[T]
	for _, record := range records {
		likeness, err := d.confirmLikeness(ctx, wanted, record)
		switch {
		case err != nil:
			return found, err
		case likeness.Same():
			found.Same = append(found.Same, record)
		case likeness == samedoc.Unnamed:
			found.Unnamed = append(found.Unnamed, record)
		case likeness != samedoc.Different && !d.source.IsVoid(record):
			found.Contested = append(found.Contested, record)
		}
	}
	return found, searchErr
}

// likeness leaves out a number with no letter that has another amount on another
// account. Each letter is numbered from 1, so there are many, and each would cost requests.
func (d *Documents[T]) likeness(ctx context.Context, wanted, stored samedoc.Document, id int64) samedoc.Likeness {
	mayHaveOneBuyer := wanted.AccountID == stored.AccountID || wanted.Cents == stored.Cents
	likeness := samedoc.Compare(wanted, stored, mayHaveOneBuyer)
	if likeness == samedoc.Unnamed && (d.keepsExternalID.Load() || d.hasOwner(ctx, id)) {
		return samedoc.Different
	}
	return likeness
}

// confirmLikeness asks whose the record is, if that matters.
func (d *Documents[T]) confirmLikeness(ctx context.Context, wanted samedoc.Document, record *T) (samedoc.Likeness, error) {
	stored := d.source.Document(record)
	likeness := d.likeness(ctx, wanted, stored, d.source.List.ID(record))
	forOtherBuyer := samedoc.Compare(wanted, stored, false)
	if wanted.AccountID == stored.AccountID || likeness == forOtherBuyer {
		return likeness, nil
	}
	accountIDs, err := d.source.BuyerAccounts(ctx, wanted.AccountID)
	if slices.Contains(accountIDs, stored.AccountID) {
		return likeness, err
	}
	return forOtherBuyer, err
}

// hasOwner says no if the journal cannot be read. The caller is then told "unknown", which is safe.
func (d *Documents[T]) hasOwner(ctx context.Context, id int64) bool {
	if _, known := d.owned.Load(id); known {
		return true
	}
	entry, _ := d.source.Sender.Recall(ctx, d.source.RecordKey(id))
	if entry.State == idem.Done {
		d.owned.Store(id, true)
	}
	return entry.State == idem.Done
}

// NoteOwner lets the journal stand in for an external id that the record lacks.
// The entry under key gets the record, and a record with no name is marked as
// taken, so that an identical document with another external id is not mistaken for it.
// A journal that fails here costs an "unknown" later.
func (d *Documents[T]) NoteOwner(ctx context.Context, key string, wanted samedoc.Document, record *T) {
	stored, id := d.source.Document(record), d.source.List.ID(record)
	if stored.ExternalID != "" {
		d.keepsExternalID.Store(true)
	}
	needsNote := stored.IsUnnamed() || (wanted.ExternalID != "" && stored.ExternalID == "")
	if !needsNote || !d.source.Sender.HasJournal() {
		return
	}
	// An entry that is still in doubt has yet to find the record, so the mark must come second.
	err := d.source.Sender.SettleApplied(ctx, key, resultOf(id))
	if err == nil && stored.IsUnnamed() {
		_ = d.source.Sender.SettleApplied(ctx, d.source.RecordKey(id), []byte("{}"))
	}
}

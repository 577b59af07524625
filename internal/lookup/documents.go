package lookup

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// DocumentSource is where documents of type T are stored.
type DocumentSource[T any] struct {
	Sender *idem.Sender
	List   paging.List[T]
	// Get returns nil for a record that is gone.
	Get      func(ctx context.Context, id int64) (*T, error)
	Document func(*T) samedoc.Document
	IsVoid   func(*T) bool
	// HaveOneBuyer reports whether two accounts belong to one tax id.
	HaveOneBuyer func(ctx context.Context, accountID, otherID int64) (bool, error)
	// RecordKey is the journal's key for a record that shows no name.
	RecordKey func(id int64) string
}

// Documents finds a document's records, however they were named.
type Documents[T any] struct {
	source DocumentSource[T]
	index  *paging.Index[T, samedoc.Document, samedoc.Key]

	// keepsExternalID is set once a stored record has shown one.
	keepsExternalID atomic.Bool
	// unnamed has, for each type, the id of a live record that shows no name.
	unnamed sync.Map
	// usedAccounts has the ids of the accounts that were seen to hold a record.
	usedAccounts sync.Map
}

// NewDocuments makes no request.
func NewDocuments[T any](source DocumentSource[T]) *Documents[T] {
	d := &Documents[T]{source: source}
	d.index = paging.NewIndex(paging.Source[T, samedoc.Document, samedoc.Key]{List: source.List, Get: source.Get, Summarize: d.summarize})
	return d
}

func (d *Documents[T]) summarize(record *T) (samedoc.Document, []samedoc.Key) {
	stored := d.source.Document(record)
	d.usedAccounts.LoadOrStore(stored.AccountID, true)
	if stored.ExternalID != "" {
		d.keepsExternalID.Store(true)
	}
	if stored.IsUnnamed() && !d.source.IsVoid(record) {
		d.unnamed.Store(stored.Type, d.source.List.ID(record))
	}
	return stored, samedoc.StoredKeys(stored)
}

// Expect is [paging.Index.Expect].
func (d *Documents[T]) Expect() (done func()) { return d.index.Expect() }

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
	mayBeDropped := stored.ExternalID == "" && !d.keepsExternalID.Load()
	return stored.ExternalID == wanted.ExternalID || mayBeDropped || samedoc.Compare(wanted, stored, true).Same()
}

// Find is the [Write.Find] of a document. narrow is as in [paging.Search].
func (d *Documents[T]) Find(ctx context.Context, wanted samedoc.Document, narrow []paging.List[T], skip []int64) (Found[T], error) {
	records, searchErr := d.index.Find(ctx, paging.Search[T, samedoc.Document, samedoc.Key]{
		Keys: samedoc.SearchKeys(wanted), Narrow: narrow,
		Matches: func(id int64, stored samedoc.Document) bool {
			return d.likeness(wanted, stored) != samedoc.Different && !slices.Contains(skip, id)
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
func (d *Documents[T]) likeness(wanted, stored samedoc.Document) samedoc.Likeness {
	mayHaveOneBuyer := wanted.AccountID == stored.AccountID || wanted.Cents == stored.Cents
	likeness := samedoc.Compare(wanted, stored, mayHaveOneBuyer)
	if likeness == samedoc.Unnamed && d.keepsExternalID.Load() {
		return samedoc.Different
	}
	return likeness
}

// confirmLikeness asks what the record alone cannot say.
func (d *Documents[T]) confirmLikeness(ctx context.Context, wanted samedoc.Document, record *T) (samedoc.Likeness, error) {
	stored := d.source.Document(record)
	likeness := d.likeness(wanted, stored)
	if likeness == samedoc.Unnamed {
		entry, err := d.source.Sender.Recall(ctx, d.source.RecordKey(d.source.List.ID(record)))
		if entry.State == idem.Done {
			return samedoc.Different, nil
		}
		return likeness, err
	}

	forOtherBuyer := samedoc.Compare(wanted, stored, false)
	if wanted.AccountID == stored.AccountID || likeness == forOtherBuyer {
		return likeness, nil
	}
	oneBuyer, err := d.source.HaveOneBuyer(ctx, wanted.AccountID, stored.AccountID)
	if !oneBuyer {
		return forOtherBuyer, err
	}
	return likeness, err
}

// NoteStored tells the journal that a record with no name has an owner, so that
// an identical document with another external id is not taken for it.
func (d *Documents[T]) NoteStored(ctx context.Context, key string, record *T) {
	stored := d.source.Document(record)
	if stored.ExternalID != "" {
		d.keepsExternalID.Store(true)
	}
	if !stored.IsUnnamed() {
		return
	}
	// An entry that is still in doubt has yet to find the record, so it must not be hidden.
	// If either step fails, an identical document is reported as unknown, which is safe.
	entry, _ := d.source.Sender.Recall(ctx, key)
	if entry.State == idem.Done {
		_ = d.source.Sender.SettleApplied(ctx, d.source.RecordKey(d.source.List.ID(record)), []byte("{}"))
	}
}

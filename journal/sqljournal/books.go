package sqljournal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
)

// Books are the reconciliation decisions of one company on one server. They are
// the storage of package reconcile: read and change them through that package.
type Books struct {
	journal          *Journal
	id               []byte
	baseURL, company string
}

// Books returns a company's books. They are empty until something is added.
func (j *Journal) Books(baseURL, company string) *Books {
	return &Books{j, rowID(idem.EntryID{BaseURL: baseURL, Company: company}), baseURL, company}
}

// BookEntry is one decision. It is never changed or deleted.
type BookEntry struct {
	AccountID int64
	// Number counts the account's entries, from 1.
	Number int64
	// Cursor counts the company's entries in the order of their commits. [Books.Append] sets it.
	Cursor int64
	Body   string
	// Uses is given to [Books.Append], and is not read back.
	Uses []Use
}

// Use takes part of a deposit, a document or a certificate. An item belongs for
// ever to the account that first used it.
type Use struct {
	Kind, Item string
	// Cents is negative to give back what an earlier entry took.
	Cents int64
	// TotalCents is the most that all entries together may take.
	TotalCents int64
}

// Fact is something that a run saw or did on the server. An account has one of each kind and subject.
type Fact struct {
	AccountID int64
	Kind      string
	SubjectID int64
	// Number is that of the account's last entry at the time.
	Number int64
	Noted  time.Time
}

// ErrBooksChanged refuses entries that were planned without an entry that the books hold.
var ErrBooksChanged = errors.New("another run has changed the books")

const (
	// The row stays locked until the commit, so cursors become visible in order.
	// A sequence would let a reader pass over one that commits late.
	takeCursors = `INSERT INTO maxpay_books VALUES ($1, $2, $3, $4)
		ON CONFLICT (books) DO UPDATE SET last_cursor = maxpay_books.last_cursor + $4 RETURNING last_cursor`
	insertBookEntry = `INSERT INTO maxpay_book_entries VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`
	takeItem        = `INSERT INTO maxpay_book_items AS stored VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (books, kind, item) DO UPDATE SET used_cents = stored.used_cents + $5, total_cents = $6
		WHERE stored.account_id = $4`
	giveItemBack = `UPDATE maxpay_book_items SET used_cents = used_cents + $5
		WHERE books = $1 AND kind = $2 AND item = $3 AND account_id = $4`
	upsertFact = `INSERT INTO maxpay_book_facts AS stored VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (books, account_id, kind, subject_id) DO UPDATE SET number = $5, noted = $6 WHERE stored.number <= $5`
	deleteFact = `DELETE FROM maxpay_book_facts WHERE books = $1 AND account_id = $2 AND kind = $3 AND subject_id = $4 AND number <= $5`

	selectBookEntries = `SELECT account_id, number, entry_cursor, body FROM maxpay_book_entries WHERE books = $1`
	selectFacts       = `SELECT account_id, kind, subject_id, number, noted FROM maxpay_book_facts WHERE books = $1`
	selectLastNumber  = `SELECT COALESCE(MAX(number), 0) FROM maxpay_book_entries WHERE books = $1 AND account_id = $2`
	selectItemOwners  = `SELECT item, account_id FROM maxpay_book_items WHERE books = $1 AND kind = $2 AND substr(item, 1, length($3)) = $3`
)

// Append stores all the entries or none, and returns the cursor of the first. The
// others follow it. After an error other than [ErrBooksChanged] they may have been stored.
func (b *Books) Append(ctx context.Context, entries []BookEntry) (firstCursor int64, err error) {
	count := int64(len(entries))
	var lastCursor int64
	err = b.journal.engine.Transact(ctx, func(ctx context.Context, tx engine.Tx) (err error) {
		lastCursor, err = engine.QueryNumber(ctx, tx, takeCursors, b.id, []byte(b.baseURL), []byte(b.company), count)
		if err != nil {
			return err
		}
		for i, entry := range entries {
			entry.Cursor = lastCursor - count + 1 + int64(i)
			if err := b.insert(ctx, tx, entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("journal: writing the books: %w", err)
	}
	return lastCursor - count + 1, nil
}

func (b *Books) insert(ctx context.Context, tx engine.Tx, entry BookEntry) error {
	err := expectOneRow(tx.ExecContext(ctx, insertBookEntry, b.id, entry.AccountID, entry.Number, entry.Cursor, entry.Body))
	if err != nil {
		return err
	}
	for _, use := range entry.Uses {
		if use.Cents < 0 {
			err = expectOneRow(tx.ExecContext(ctx, giveItemBack, b.id, use.Kind, use.Item, entry.AccountID, use.Cents))
		} else {
			err = expectOneRow(tx.ExecContext(ctx, takeItem, b.id, use.Kind, use.Item, entry.AccountID, use.Cents, use.TotalCents))
		}
		if err != nil {
			return fmt.Errorf("using %s %s: %w", use.Kind, use.Item, err)
		}
	}
	return nil
}

func expectOneRow(result sql.Result, err error) error {
	changed, err := engine.RowsAffected(result, err)
	if err == nil && changed != 1 {
		return ErrBooksChanged
	}
	return err
}

// UpdateFacts stores some facts and deletes others. It leaves alone a stored fact with a higher Number.
func (b *Books) UpdateFacts(ctx context.Context, store, remove []Fact) error {
	if len(store)+len(remove) == 0 {
		return nil
	}
	err := b.journal.engine.Transact(ctx, func(ctx context.Context, tx engine.Tx) error {
		for _, f := range store {
			if _, err := tx.ExecContext(ctx, upsertFact, b.id, f.AccountID, f.Kind, f.SubjectID, f.Number, f.Noted.UnixMicro()); err != nil {
				return err
			}
		}
		for _, f := range remove {
			if _, err := tx.ExecContext(ctx, deleteFact, b.id, f.AccountID, f.Kind, f.SubjectID, f.Number); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("journal: writing the books: %w", err)
	}
	return nil
}

// EntriesAfter returns up to limit entries whose cursor is higher, in order.
func (b *Books) EntriesAfter(ctx context.Context, cursor, limit int64) ([]BookEntry, error) {
	return readBooks(ctx, b, entryFields, selectBookEntries+` AND entry_cursor > $2 ORDER BY entry_cursor LIMIT $3`, cursor, limit)
}

// AccountEntries returns an account's entries, in order.
func (b *Books) AccountEntries(ctx context.Context, accountID int64) ([]BookEntry, error) {
	return readBooks(ctx, b, entryFields, selectBookEntries+` AND account_id = $2 ORDER BY number`, accountID)
}

// AccountFacts returns an account's facts.
func (b *Books) AccountFacts(ctx context.Context, accountID int64) ([]Fact, error) {
	fields := func(f *Fact) []any { return []any{&f.AccountID, &f.Kind, &f.SubjectID, &f.Number, micros{&f.Noted}} }
	return readBooks(ctx, b, fields, selectFacts+` AND account_id = $2`, accountID)
}

// EntryCount returns how many entries an account has.
func (b *Books) EntryCount(ctx context.Context, accountID int64) (int64, error) {
	count, err := b.journal.selectNumber(ctx, selectLastNumber, b.id, accountID)
	if err != nil {
		return 0, fmt.Errorf("journal: reading the books: %w", err)
	}
	return count, nil
}

// ItemAccounts returns the account of each item of a kind that was ever used, and whose name has a prefix.
func (b *Books) ItemAccounts(ctx context.Context, kind, prefix string) (map[string]int64, error) {
	type owner struct {
		item      string
		accountID int64
	}
	owners, err := readBooks(ctx, b, func(o *owner) []any { return []any{&o.item, &o.accountID} }, selectItemOwners, kind, prefix)
	accounts := make(map[string]int64, len(owners))
	for _, o := range owners {
		accounts[o.item] = o.accountID
	}
	return accounts, err
}

func entryFields(e *BookEntry) []any { return []any{&e.AccountID, &e.Number, &e.Cursor, &e.Body} }

// readBooks runs a query whose first argument is the books' id.
func readBooks[T any](ctx context.Context, b *Books, fields func(*T) []any, query string, args ...any) ([]T, error) {
	records, err := selectRows(ctx, b.journal, fields, query, append([]any{b.id}, args...)...)
	if err != nil {
		return nil, fmt.Errorf("journal: reading the books: %w", err)
	}
	return records, nil
}

package journal_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

func bookEntry(accountID, number, cents int64) sqljournal.BookEntry {
	return sqljournal.BookEntry{AccountID: accountID, Number: number, Body: "{}", Uses: []sqljournal.Use{{Kind: "deposit", Item: "7", Cents: cents, TotalCents: 100}}}
}

func TestBooksRefuseToUseAnythingTwice(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		books := j.Books("https://example.test/v1", "acme")
		add := func(books *sqljournal.Books, entries ...sqljournal.BookEntry) error {
			_, err := books.Append(t.Context(), entries)
			return err
		}
		require.NoError(t, add(books, bookEntry(1, 1, 60)))
		assert.ErrorIs(t, add(books, bookEntry(1, 1, 10)), sqljournal.ErrBooksChanged, "the same number")
		assert.ErrorIs(t, add(books, bookEntry(2, 1, 10)), sqljournal.ErrBooksChanged, "another account")
		assert.Error(t, add(books, bookEntry(1, 2, 40), bookEntry(1, 3, 1)), "more than there is")
		assert.Error(t, add(books, bookEntry(1, 2, -61)), "giving back more than was taken")
		require.NoError(t, add(books, bookEntry(1, 2, -60), bookEntry(1, 3, 100)))
		require.NoError(t, add(j.Books("https://example.test/v1", "other"), bookEntry(1, 1, 100)))
		require.NoError(t, add(j.Books("https://sandbox.example.test/v1", "acme"), bookEntry(1, 1, 100)))

		entries, err := books.EntriesAfter(t.Context(), 1, 10)
		require.NoError(t, err)
		assert.Equal(t, []sqljournal.BookEntry{{AccountID: 1, Number: 2, Cursor: 2, Body: "{}"}, {AccountID: 1, Number: 3, Cursor: 3, Body: "{}"}}, entries)
	})
}

func TestBooksCursorSkipsNothingWhileOthersCommit(t *testing.T) {
	const writers, each = 4, 15
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		var writing sync.WaitGroup
		defer writing.Wait()
		for account := range int64(writers) {
			books := at.MustOpen(t).Books("url", "acme")
			writing.Go(func() {
				for number := range int64(each) {
					_, err := books.Append(t.Context(), []sqljournal.BookEntry{{AccountID: account, Number: number + 1}})
					assert.NoError(t, err)
				}
			})
		}
		books := at.MustOpen(t).Books("url", "acme")
		for cursor := int64(0); cursor < writers*each && !t.Failed(); {
			entries, err := books.EntriesAfter(t.Context(), cursor, 100)
			require.NoError(t, err)
			for _, entry := range entries {
				cursor++
				require.Equal(t, cursor, entry.Cursor)
			}
		}
	})
}

func TestBooksKeepTheNewerFact(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		books := at.MustOpen(t).Books("url", "acme")
		fact := func(number int64) []sqljournal.Fact {
			return []sqljournal.Fact{{AccountID: 1, Kind: "seen", SubjectID: 9, Number: number, Noted: time.Unix(number, 0).UTC()}}
		}
		stored := func() []sqljournal.Fact {
			facts, err := books.AccountFacts(t.Context(), 1)
			require.NoError(t, err)
			return facts
		}
		require.NoError(t, books.UpdateFacts(t.Context(), fact(5), nil))
		require.NoError(t, books.UpdateFacts(t.Context(), fact(4), fact(4)))
		assert.Equal(t, fact(5), stored())
		require.NoError(t, books.UpdateFacts(t.Context(), nil, fact(5)))
		assert.Empty(t, stored())
	})
}

// checkBooksWork is for a journal that has just been migrated.
func checkBooksWork(t *testing.T, j *journal.Journal) {
	cursor, err := j.Books("url", "acme").Append(t.Context(), []sqljournal.BookEntry{bookEntry(1, 1, 100)})
	require.NoError(t, err)
	assert.EqualValues(t, 1, cursor)
}

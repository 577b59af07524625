package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
)

func TestReconcileAndBalancesKeepTheBooksInPostgres(t *testing.T) {
	t.Run("directly", func(t *testing.T) { checkBooksAt(t, journaltest.Postgres(t)) })
	t.Run("behind PgBouncer", func(t *testing.T) { checkBooksAt(t, journaltest.Pooled(t)) })
}

func checkBooksAt(t *testing.T, at journaltest.Location) {
	o := newOffice(t)
	o.env[envJournalDSN] = string(at)
	o.invoices(100_00, 100_00, 250_00)
	o.pay(100_00, "")

	assert.Len(t, o.reconcile(statusDone).Entries, 1)
	again := o.reconcile(statusDone)
	assert.Equal(t, 1, again.Applied)
	assert.Empty(t, again.Entries)
	assert.Equal(t, "P--", o.statuses())
	assert.Contains(t, o.run(statusDone, "balances", "--json").stdout, `"unapplied":0.00,"net":350.00`)

	var entries int
	require.NoError(t, at.DB(t).QueryRow("SELECT count(*) FROM maxpay_book_entries").Scan(&entries))
	assert.Equal(t, 1, entries)
	files, err := os.ReadDir(o.env["HOME"])
	require.NoError(t, err)
	assert.Empty(t, files, "no SQLite journal is made")
}

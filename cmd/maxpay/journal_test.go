package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func onJournal(t *testing.T, at journaltest.Location, args string) ending {
	words := strings.Fields("journal " + args)
	if at.IsPostgres() {
		return invoke(t, vars{envJournalDSN: string(at)}, "", words...)
	}
	return invoke(t, nil, "", append(words, "--file", string(at))...)
}

func TestJournal(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		id := func(company, key string) idem.EntryID {
			return idem.EntryID{BaseURL: "http://127.0.0.1:0/v1", Company: company, Key: key}
		}
		old := time.Now().AddDate(0, 0, -100)
		for entry, state := range map[idem.EntryID]idem.State{
			id("a", "erp-a-tr-1"): idem.InDoubt, id("a", "pix"): idem.InDoubt, id("b", "pix"): idem.InDoubt, id("a", "old"): idem.Done,
		} {
			_, err := j.Swap(t.Context(), idem.Entry{EntryID: entry, State: state, Operation: "POST /transfers", FirstSent: old, Updated: old})
			require.NoError(t, err)
		}

		for _, step := range []struct {
			args   string
			status int
			want   string
		}{
			{"prune", statusUsage, "older-than-days"},
			{"prune --older-than-days 0", statusUsage, "from 1"},
			{"prune --older-than-days 101", 0, "0 entries deleted"},
			{"prune --older-than-days 99", 0, "1 entry deleted"},
			{"list", 0, "3 operations in doubt"},
			{"list --json", 0, `"key":"erp-a-tr-1","operation":"POST /transfers"`},
			{"list --json", 0, `"externalId":"1"`},
			{"settle erp-a-tr-1", statusUsage, "is required"},
			{"settle erp-a-tr-1 --applied-id 1 --not-applied", statusUsage, "none of the others"},
			{"settle erp-a-tr-1 --applied-id 0", statusUsage, "from 1"},
			{"settle erp-a-tr-1 --applied-result {}", statusUsage, "--applied-id"},
			{"settle erp-a-tr-1 --applied-id 123", 0, "settled as applied"},
			{"settle erp-a-tr-1 --not-applied", statusUsage, "no such operation"},
			{"settle pix --not-applied", statusUsage, "--company"},
			{"settle pix --company a --not-applied=false", statusUsage, "must be JSON"},
			{"settle pix --company a --applied-result paid", statusUsage, "must be JSON"},
			{`settle pix --company a --applied-result {"paid":true}`, 0, "settled as applied"},
			{"settle pix --not-applied", 0, "settled as not applied"},
			{"list --json", 0, `{"inDoubt":[]}`},
		} {
			e := onJournal(t, at, step.args)
			assert.Equal(t, step.status, e.status, step.args)
			assert.Contains(t, e.stdout+e.stderr, step.want, step.args)
		}

		for entry, want := range map[idem.EntryID]string{
			id("a", "erp-a-tr-1"): `done {"id":123}`, id("a", "pix"): `done {"paid":true}`, id("b", "pix"): "refused ",
		} {
			e, err := j.Get(t.Context(), entry)
			require.NoError(t, err)
			assert.Equal(t, want, string(e.State)+" "+string(e.Result))
		}
	})
}

func TestSDKUsesASettledEntry(t *testing.T) {
	at := journaltest.SQLite(t)
	_, fake := maxpaytest.Start(t)
	cfg := fake.Config()
	cfg.Journal = at.MustOpen(t)
	client, err := maxpay.New(cfg)
	require.NoError(t, err)
	owner := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: owner.ID})
	params := maxpay.ReceivableParams{ExternalID: "7", AccountID: account.ID, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("8.40")}

	fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropAfter})
	fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/receivables", Skip: 2, Times: -1}) // every look-up after the first
	_, err = client.Receivables.Create(t.Context(), params)
	require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
	fake.ClearFaults()
	fake.Advance(25 * time.Hour)

	stored := fake.Receivables()[0].ID
	require.Zero(t, onJournal(t, at, fmt.Sprintf("settle erp-%s-fac-7 --applied-id %d", cfg.Company, stored)).status)
	r, err := client.Receivables.Create(t.Context(), params)
	require.NoError(t, err)
	assert.Equal(t, stored, r.ID)
	assert.Len(t, fake.Receivables(), 1)
}

func TestJournalMustExist(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "typo.db")
	for path, want := range map[string]string{
		missing: "typo.db", writeFile(t, "empty.db", ""): "not a journal", writeFile(t, "ventas.csv", oneInvoice): "ventas.csv",
		"postgres://user:hunter2@/db": envJournalDSN,
	} {
		e := invoke(t, nil, "", "journal", "list", "--file", path)
		assert.Equal(t, statusUsage, e.status)
		assert.Contains(t, e.stderr, want)
		assert.NotContains(t, e.stderr, "hunter2")
	}
	assert.NoFileExists(t, missing)
	assert.Contains(t, invoke(t, nil, "", "journal", "list").stderr, envJournalDSN)
}

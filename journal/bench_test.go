package journal_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
)

var reply = []byte(`{"id":123456,"description":"` + strings.Repeat("x", 170) + `"}`)

// prefill adds n finished entries of a usual size, with ids scattered as digests are.
func prefill(t testing.TB, at journaltest.Location, n int) {
	t.Helper()
	before, id, after := "PRAGMA cache_size = -200000", "randomblob(32)", "PRAGMA wal_checkpoint(TRUNCATE)"
	if at.IsPostgres() {
		before, id, after = "SELECT 1", "sha256(int4send(i))", "ANALYZE maxpay_journal"
	}
	e := entry("erp-distribuidora-demo-transfer-OP-00000000", idem.Done)
	fill := fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO maxpay_journal (id, base_url, company, idem_key, state, operation, body_digest, credential_digest,
			first_sent, updated, status, result, version, in_flight_until)
		SELECT %s, '%s', '%s', '%s', 'done', '%s', '%s', '%s', %d, %[9]d, 201, '%s', 2, 0 FROM n`,
		n, id, e.BaseURL, e.Company, e.Key, e.Operation, e.BodyDigest, e.CredentialDigest, monday.UnixMicro(), reply)
	_, err := at.DB(t).Exec(before + ";" + fill + ";" + after)
	require.NoError(t, err)
}

// One operation of the writers is what a send does: a read, a claim and a result.
func BenchmarkJournal(b *testing.B) {
	for _, size := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("entries=", size), func(b *testing.B) {
			journaltest.Each(b, func(b *testing.B, at journaltest.Location) {
				j := at.MustOpen(b)
				prefill(b, at, size)
				b.Run("inDoubt", func(b *testing.B) {
					for b.Loop() {
						_, err := j.InDoubt(b.Context())
						require.NoError(b, err)
					}
				})
				for _, callers := range []int{1, 32} {
					b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) { benchmarkWrites(b, j, callers) })
				}
			})
		})
	}
}

func benchmarkWrites(b *testing.B, j *journal.Journal, callers int) {
	var started atomic.Int64
	var g errgroup.Group
	for range callers {
		g.Go(func() error {
			for started.Add(1) <= int64(b.N) {
				e := entry("erp-distribuidora-demo-transfer-"+rand.Text(), idem.InDoubt)
				e.FirstSent = time.Now()
				if _, err := j.Get(b.Context(), e.EntryID); err != nil {
					return err
				}
				for range 2 {
					if ok, err := j.Swap(b.Context(), e); !ok {
						return fmt.Errorf("not stored: %w", err)
					}
					e.State, e.Status, e.Result, e.Version = idem.Done, 201, reply, 1
				}
			}
			return nil
		})
	}
	require.NoError(b, g.Wait())
	b.ReportMetric(float64(2*b.N)/b.Elapsed().Seconds(), "writes/s")
}

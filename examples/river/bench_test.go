package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// backlog is half invoices and half payments, for two tenants.
type backlog struct {
	jobs    int
	latency time.Duration
	// history is how many invoices, and as many transfers, each tenant has from last year.
	history int
}

// BenchmarkJobs works off a backlog in one process. Run it with -benchtime 1x.
func BenchmarkJobs(b *testing.B) {
	const latency = 50 * time.Millisecond
	for _, load := range []backlog{{100, 0, 0}, {2000, 0, 0}, {100, latency, 0}, {2000, latency, 0}, {100, latency, 20_000}, {2000, latency, 20_000}} {
		b.Run(fmt.Sprintf("jobs=%d/latency=%s/history=%d", load.jobs, load.latency, load.history), func(b *testing.B) {
			for range b.N {
				workOffBacklog(b, load)
			}
		})
	}
}

func workOffBacklog(b *testing.B, load backlog) {
	b.StopTimer()
	db := newDatabase(b)
	tenants := []tenant{load.newTenant(b, "norte"), load.newTenant(b, "sur")}
	e := openERP(b, db, tenants[0].config(), tenants[1].config())
	pairs := load.jobs / 2 / len(tenants)
	for _, tn := range tenants {
		for n := 1; n <= pairs; n++ {
			require.NoError(b, addPair(b.Context(), e, tn, n, nil))
		}
	}

	b.StartTimer()
	startWorking(b, e)
	waitUntilNone(b, func() []string {
		return db.texts(b, `SELECT tenant FROM invoices WHERE state <> 'stored' UNION SELECT tenant FROM payments WHERE state <> 'stored'`)
	})
	b.StopTimer()

	var requests int
	for _, tn := range tenants {
		require.Len(b, tn.fake.Receivables(), load.history+pairs)
		require.Len(b, tn.fake.Transfers(), load.history+pairs)
		requests += tn.fake.Stats().Requests
	}
	b.ReportMetric(float64(load.jobs*b.N)/b.Elapsed().Seconds(), "jobs/s")
	b.ReportMetric(float64(requests)/float64(load.jobs), "requests/job")
	b.Log(tenants[0].name, tenants[0].fake.Stats().ByRoute)
}

func (load backlog) newTenant(b *testing.B, name string) tenant {
	tn := newTenant(b, name, maxpaytest.WithLatency(load.latency), maxpaytest.WithoutRequestLog())
	require.NoError(b, tn.fake.Listen())
	for n := range load.history {
		created := time.Now().AddDate(-1, 0, 0).Add(time.Duration(n) * time.Minute)
		id, day := fmt.Sprint("old-", n), created.Format(time.DateOnly)
		tn.fake.SeedReceivable(maxpaytest.Receivable{
			AccountID: tn.accountID, Amount: 100, ExternalID: id, LegalNumber: fmt.Sprintf("FA-0009-%08d", n),
			IssueDate: day, ReceivableDate: day, CreationDate: created,
		})
		tn.fake.SeedTransfer(maxpaytest.Transfer{
			Amount: 100, ExternalID: id, Destination: maxpaytest.Destination{Alias: "proveedor.viejo"}, CreationDate: created,
		})
	}
	return tn
}

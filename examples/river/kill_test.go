package main

import (
	"errors"
	"flag"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var seed = flag.Uint64("seed", 1, "seed of the kills and the faults")

func TestKilledWorkersLeaveAnExactLedger(t *testing.T) {
	const batch = 40 // pairs of an invoice and a payment, for each tenant
	db := newDatabase(t)
	tenants := []tenant{newTenant(t, "norte"), newTenant(t, "sur")}
	for i, tn := range tenants {
		tn.fake.SetChaos(maxpaytest.Chaos{Seed: *seed + uint64(i), Rate: 0.1})
		tn.fake.SetRateLimit(30, 5)
		// A slow machine may never reach the limit.
		tn.fake.Inject(maxpaytest.Fault{Skip: 30, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}})
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	invoiceKills := planKills(random)
	paymentKills := append(planKills(random), kill{skip: random.IntN(5), rotates: true})
	kills := len(invoiceKills) + len(paymentKills)
	c := newCluster(t, db, tenants, map[string][]kill{"/v1/receivables": invoiceKills, "/v1/transfers": paymentKills})

	e := openERP(t, db, tenants[0].config(), tenants[1].config())
	errRollBack := errors.New("out of stock")
	for _, tn := range tenants {
		require.ErrorIs(t, addPair(t.Context(), e, tn, 9999, errRollBack), errRollBack)
	}

	var pairs, rescued int
	workOff := func(within time.Duration) {
		waitUntilNone(t, func() []string {
			rescued += c.supervise()
			return db.openJobs(t, within)
		})
	}
	for c.deaths() < kills { // one batch is nearly always enough
		require.Less(t, pairs, 5*batch, "the kills are not happening")
		for range batch {
			pairs++
			for _, tn := range tenants {
				require.NoError(t, addPair(t.Context(), e, tn, pairs, nil))
			}
		}
		workOff(30 * time.Minute)
	}
	c.stop()
	assert.GreaterOrEqual(t, rescued, kills, "each kill must catch a job that is running")

	// A payment that was in doubt at the rotation is not sent under the new credentials for an hour.
	waiting := db.texts(t, `SELECT format('erp-%s-trf-payment-%s', tenant, id) FROM payments WHERE state = 'sending' AND problem LIKE 'outcome unknown%'`)
	assert.Contains(t, waiting, c.keyAtRotation)
	assert.Len(t, db.openJobs(t, 62*time.Minute), len(waiting))
	for _, tn := range tenants {
		assert.False(t, slices.ContainsFunc(tn.fake.Requests(), func(r maxpaytest.Request) bool { return r.Key == c.keyAtRotation }))
	}

	c.settings.ClockAhead = 62 * time.Minute
	for _, tn := range tenants {
		tn.fake.Advance(c.settings.ClockAhead)
	}
	db.exec(t, `UPDATE river_job SET scheduled_at = scheduled_at - $1::interval WHERE state = 'scheduled'`, c.settings.ClockAhead)
	workOff(giveUpAfter)
	c.stop()

	for _, tn := range tenants {
		requireExactLedger(t, db, tn, pairs)
		stats := tn.fake.Stats()
		assert.Positive(t, stats.Faults)
		assert.True(t, slices.ContainsFunc(tn.fake.Requests(), func(r maxpaytest.Request) bool { return r.Status == http.StatusTooManyRequests }))
		t.Logf("%s: %d requests, %d faults, %d over the rate limit", tn.name, stats.Requests, stats.Faults, stats.RateLimited)
	}
	jobStates := db.texts(t, `SELECT state::text FROM river_job WHERE queue <> 'default'`)
	assert.Equal(t, slices.Repeat([]string{"completed"}, 2*pairs*len(tenants)), jobStates, "a transaction that is rolled back leaves no job")
	t.Logf("%d kills caught %d running jobs, and %d payments waited out the rotation", kills, rescued, len(waiting))
}

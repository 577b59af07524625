package payout_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/cbu"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

var full = flag.Bool("full", false, "pay 2,000 rows against 20,000 transfers, instead of a few hundred")

const rateLimit = 100

func standardNetwork(b maxpaytest.Behavior) []maxpaytest.Option {
	b.UnlistedFilters = maxpaytest.FiltersIgnored
	return []maxpaytest.Option{
		maxpaytest.WithBehavior(b), maxpaytest.WithoutRequestLog(),
		maxpaytest.WithLatency(40 * time.Millisecond), maxpaytest.WithRateLimit(rateLimit, rateLimit),
	}
}

// suppliers returns n payments, four to each recipient, of which two are equal.
func suppliers(n int, withIDs bool) []payout.Payment {
	payments := make([]payout.Payment, n)
	for i := range payments {
		amount := fmt.Sprintf("%d.%02d", 1000+i/4, min(i%4, 2))
		payments[i] = payout.Payment{Line: i + 2, CBU: cbu.New(9990001, int64(1+i/4)), Amount: maxpay.MustParseAmount(amount)}
		if withIDs {
			payments[i].ID = fmt.Sprint("OP-", i)
		}
	}
	return payments
}

func (c company) seedHistory(n int) {
	for i := range n {
		c.SeedTransfer(maxpaytest.Transfer{
			ExternalID: fmt.Sprint("OLD-", i), Amount: 7_00, Destination: maxpaytest.Destination{CBUCVU: cbu.New(9990001, int64(1+i%300))},
			CreationDate: c.Now().Add(time.Duration(i-n) * 20 * time.Minute),
		})
	}
}

// requireExact compares the fake's own ledger, past its first old transfers, with the payments.
func (c company) requireExact(result *payout.Result, payments []payout.Payment, old int) {
	c.t.Helper()
	want, got := map[string]int{}, map[string]int{}
	for _, p := range payments {
		want[fmt.Sprint(p.CBU, " ", p.Amount, " COMPLETED")]++
	}
	for _, t := range c.Transfers()[old:] {
		got[fmt.Sprint(t.Destination.CBUCVU, " ", t.Amount, " ", t.Status)]++
	}
	require.Equal(c.t, want, got)
	require.Equal(c.t, len(payments), result.Count(payout.Paid)+result.Count(payout.AlreadyPaid))
}

// process is one run's way to the server and the journal. Once it is killed, nothing that it does reaches either.
type process struct {
	*idem.MemoryJournal
	transport http.RoundTripper
	postsLeft atomic.Int64
	// atLastPost is called when the server has answered the last of those, and the process has not heard yet.
	atLastPost func(*process)
	killed     atomic.Bool
	cancel     context.CancelFunc
}

var errKilled = errors.New("killed")

func (p *process) kill() {
	p.killed.Store(true)
	p.cancel()
}

func (p *process) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	if p.killed.Load() {
		return false, errKilled
	}
	return p.MemoryJournal.Swap(ctx, e)
}

func (p *process) RoundTrip(req *http.Request) (*http.Response, error) {
	if p.killed.Load() {
		return nil, errKilled
	}
	resp, err := p.transport.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusCreated {
		left := p.postsLeft.Add(-1)
		if left == 0 {
			p.atLastPost(p)
		}
	}
	return resp, err
}

// runProcess pays with the SDK's own backoff, and calls then after so many transfers.
func (c company) runProcess(journal *idem.MemoryJournal, payments []payout.Payment, posts int, then func(*process)) (*payout.Result, error) {
	ctx, cancel := context.WithCancel(c.t.Context())
	defer cancel()
	p := &process{MemoryJournal: journal, transport: c.HTTPClient().Transport, atLastPost: then, cancel: cancel}
	p.postsLeft.Store(int64(posts))
	cfg := c.Config()
	cfg.Journal, cfg.HTTPClient, cfg.MinBackoff, cfg.MaxBackoff = p, &http.Client{Transport: p}, 0, 0
	client, err := maxpay.New(cfg)
	if err != nil {
		return nil, err
	}
	return payout.Pay(ctx, client, payments, confirmed(payments, may))
}

func (c company) runToEnd(journal *idem.MemoryJournal, payments []payout.Payment) *payout.Result {
	result, err := c.runProcess(journal, payments, len(payments), func(*process) {})
	require.NoError(c.t, err)
	return result
}

func (c company) inDoubt(journal idem.Journal, result *payout.Result) int {
	doubts := 0
	for _, row := range result.Rows {
		if row.ExternalID == "" {
			continue
		}
		key, err := maxpay.Key(c.Config().Company, "trf", row.ExternalID)
		require.NoError(c.t, err)
		entry, err := journal.Get(c.t.Context(), idem.EntryID{BaseURL: c.URL(), Company: c.Config().Company, Key: key})
		require.NoError(c.t, err)
		if entry.State == idem.InDoubt {
			doubts++
		}
	}
	return doubts
}

func TestTheLedgerIsExactThroughEveryFault(t *testing.T) {
	rows, old := 800, 600
	if *full {
		rows, old = 2000, 20_000
	}
	for name, withIDs := range map[string]bool{"with ids": true, "with a run's name": false} {
		inCompany(t, name, func(t *testing.T, c company) {
			c.seedHistory(old)
			payments := suppliers(rows, withIDs)
			reversed := slices.Clone(payments)
			slices.Reverse(reversed)
			journal := new(idem.MemoryJournal)
			c.SetChaos(maxpaytest.Chaos{Seed: 1, Rate: 0.05})
			killAfter := func(payments []payout.Payment, posts int) *payout.Result {
				result, err := c.runProcess(journal, payments, posts, (*process).kill)
				assert.ErrorIs(t, err, context.Canceled)
				return result
			}

			require.Positive(t, c.inDoubt(journal, killAfter(payments, rows/20)), "a kill leaves doubts")
			killAfter(reversed, rows/20)

			var both sync.WaitGroup
			both.Go(func() { killAfter(payments, rows/20) })
			both.Go(func() { killAfter(reversed, rows/20) })
			both.Wait()

			// The server goes down on Friday in the middle of a run, and by Monday has other credentials and none of the keys.
			friday, err := c.runProcess(journal, payments, rows/20, func(*process) {
				c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.FailAfter, Times: 3})
				c.Inject(maxpaytest.Fault{Status: 503, Times: -1})
			})
			require.Error(t, err)
			require.Positive(t, friday.Count(payout.Unknown))
			c.Advance(3 * day)
			c.ClearFaults()
			c.RotateCredentials()
			killAfter(payments, rows/20)

			// The journal is deleted with doubts in it, and the credentials change again.
			journal = new(idem.MemoryJournal)
			c.RotateCredentials()
			require.Less(t, len(c.Transfers()), old+rows, "some rows are left for the new journal")
			killAfter(reversed, rows/50)

			for range 2 {
				both.Go(func() { _, _ = c.runProcess(journal, payments, rows, func(*process) {}) })
			}
			both.Wait()
			c.Advance(2 * time.Hour)
			last := c.runToEnd(journal, payments)

			c.requireExact(last, payments, old)
			assert.Zero(t, c.inDoubt(journal, last))
		}, standardNetwork(maxpaytest.Behavior{ForgetFailedKeys: true})...)
	}
}

func TestARunSettlesTheDoubtsThatAKillLeft(t *testing.T) {
	inCompany(t, "at once", func(t *testing.T, c company) {
		journal, payments := new(idem.MemoryJournal), suppliers(8, true)
		killed, _ := c.runProcess(journal, payments, len(payments), (*process).kill)
		require.Positive(t, c.inDoubt(journal, killed))

		assert.Zero(t, c.inDoubt(journal, c.runToEnd(journal, payments)))
		assert.Len(t, c.Transfers(), len(payments))
	})
}

func TestRequestsOfALargeRun(t *testing.T) {
	rows, old := 2000, 20_000
	network := standardNetwork(maxpaytest.Behavior{})
	if !*full { // finding the rate costs some 429s, however few the rows
		rows, old = 400, 4000
		network = append(network, maxpaytest.WithRateLimit(10_000, 10_000))
	}
	for name, withIDs := range map[string]bool{"with ids": true, "with a run's name": false} {
		inCompany(t, name, func(t *testing.T, c company) {
			c.seedHistory(old)
			journal, payments := new(idem.MemoryJournal), suppliers(rows, withIDs)

			start := time.Now()
			c.requireExact(c.runToEnd(journal, payments), payments, old)
			first, took := c.Stats(), time.Since(start)
			c.Advance(2 * day)
			c.requireExact(c.runToEnd(journal, payments), payments, old)
			again := c.Stats().Requests - first.Requests

			t.Logf("%d requests in %s of the fake clock, then %d; %+v", first.Requests, took, again, first)
			assert.LessOrEqual(t, first.Requests, rows*115/100)
			assert.LessOrEqual(t, again, 150*rows/2000)
		}, network...)
	}
}

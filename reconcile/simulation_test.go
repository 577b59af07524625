package reconcile_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

var (
	simulatedSeeds = flag.Uint64("seeds", 4, "how many companies the simulation plays")
	simulatedSteps = flag.Int("steps", 12, "how many steps of two days each company lives")
)

// world is one company. The seed fixes its payers' behaviour, and the scheduler how its processes interleave.
type world struct {
	t        *testing.T
	random   *rand.Rand
	fake     *maxpaytest.Server
	journals []*journal.Journal
	// steady is a process that meets no kill, and is used when there are no faults.
	steady *reconcile.Reconciler
	step   int

	payers         []*payer
	bills          []*bill
	intents        map[int64]*intent
	depositIDs     []int64
	repayments     []*intent
	events         []maxpaytest.Movement
	certificatesOn map[int][]reconcile.Certificate
	certificates   []reconcile.Certificate
	audit          *audit
}

// score counts the deposits that the bank did not reverse.
type score struct{ deposits, applied, wrong, otherFee int }

func TestSimulatedCompaniesKeepExactBooks(t *testing.T) {
	t.Parallel()
	scores := make([]score, *simulatedSeeds)
	// Run returns when its parallel subtests have ended.
	t.Run("companies", func(t *testing.T) {
		for seed := range *simulatedSeeds {
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
				t.Parallel()
				simulate(t, seed, journaltest.SQLite(t), &scores[seed])
			})
		}
		t.Run("postgres", func(t *testing.T) {
			t.Parallel()
			simulate(t, 1001, journaltest.Postgres(t), new(score))
		})
	})
	var total score
	for _, s := range scores {
		total.deposits += s.deposits
		total.applied += s.applied
		total.wrong += s.wrong
		total.otherFee += s.otherFee
	}
	if total.deposits == 0 {
		return
	}
	share := func(n int) float64 { return 100 * float64(n) / float64(total.deposits) }
	t.Logf("%d deposits: %.1f%% applied by the rules, %.2f%% (%d) wrongly, %.2f%% (%d) to another of the payer's equal fees",
		total.deposits, share(total.applied), share(total.wrong), total.wrong, share(total.otherFee), total.otherFee)
	assert.Greater(t, share(total.applied), 80.0)
	assert.Less(t, share(total.wrong), 3.0)
}

func simulate(t *testing.T, seed uint64, at journaltest.Location, total *score) {
	random := rand.New(rand.NewPCG(seed, 13))
	behavior := maxpaytest.RandomBehavior(random)
	behavior.StrictStatuses, behavior.SettlePaidOnly = seed&1 != 0, seed&2 != 0
	_, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket(), maxpaytest.WithoutRequestLog(), maxpaytest.WithStartTime(start), maxpaytest.WithBehavior(behavior))
	w := &world{
		t: t, random: random, fake: fake, journals: []*journal.Journal{at.MustOpen(t), at.MustOpen(t)},
		intents: map[int64]*intent{}, certificatesOn: map[int][]reconcile.Certificate{},
	}
	w.steady = w.process(fake.Client(), 0)
	w.audit = newAudit(t, fake, w.steady)
	w.addPayers()

	for w.step = range *simulatedSteps {
		w.upload()
		for _, in := range w.repayments {
			w.deposit(in)
		}
		w.repayments = nil
		for _, p := range w.payers {
			w.issue(p)
			w.pay(p)
		}
		w.certificates = append(w.certificates, w.certificatesOn[w.step]...)
		w.runUnreliably()
		if w.chance(0.35) {
			w.review(w.catchUp())
		}
		fake.Advance(2 * day)
	}
	w.catchUp()
	w.addScore(total)
}

func (w *world) process(client *maxpay.Client, number int) *reconcile.Reconciler {
	r, err := reconcile.New(reconcile.Config{Client: client, Journal: w.journals[number%len(w.journals)]})
	require.NoError(w.t, err)
	return r
}

// runUnreliably starts two runs, the day's events, a reversal and the ERP's reader, all at once and on a failing network.
func (w *world) runUnreliably() {
	var tasks []func()
	addProcess := func(usualRequests int, work func(context.Context, *reconcile.Reconciler) error) {
		ctx, kill := context.WithCancel(w.t.Context())
		lastRequest := int64(1 + w.random.IntN(2*usualRequests))
		killedBefore := w.chance(0.5)
		var requests atomic.Int64
		client := clientThrough(w.t, w.fake, func(r *http.Request, next transportFunc) (*http.Response, error) {
			if requests.Add(1) == lastRequest {
				defer kill()
				if killedBefore {
					return nil, context.Canceled
				}
			}
			w.audit.checkRequest(r)
			return next(r)
		})
		r := w.process(client, len(tasks))
		tasks = append(tasks, func() {
			defer kill()
			if err := work(ctx, r); err != nil && ctx.Err() == nil {
				assert.True(w.t, maxpay.TryLater(err), "only the network may fail a run: %v", err)
			}
		})
	}
	for range 2 {
		addProcess(20, func(ctx context.Context, r *reconcile.Reconciler) error {
			_, err := r.Run(ctx, reconcile.Options{Certificates: w.certificates})
			return err
		})
	}
	// Some events are lost, and some come late or again.
	for range min(len(w.events), 5) {
		event := movementEvent(pick(w.random, w.events[max(len(w.events)-12, 0):]...))
		addProcess(8, func(ctx context.Context, r *reconcile.Reconciler) error { return r.HandleEvent(ctx, event) })
	}
	if depositID, found := w.chooseReversal(); found {
		addProcess(8, func(ctx context.Context, r *reconcile.Reconciler) error {
			rollback, err := w.fake.Reverse(depositID)
			if err != nil {
				return err
			}
			w.events = append(w.events, rollback)
			return r.HandleEvent(ctx, movementEvent(rollback))
		})
	}

	w.fake.SetChaos(maxpaytest.Chaos{Seed: w.random.Uint64(), Rate: 0.08})
	var running sync.WaitGroup
	for _, task := range append(tasks, w.audit.readEntries) {
		running.Go(task)
	}
	running.Wait()
	w.fake.SetChaos(maxpaytest.Chaos{})
}

// catchUp makes one undisturbed run, after which the books and the server must agree.
func (w *world) catchUp() *reconcile.Result {
	opts := reconcile.Options{Certificates: w.certificates}
	_, err := w.steady.Run(w.t.Context(), opts)
	require.NoError(w.t, err)
	again, err := w.steady.Run(w.t.Context(), opts)
	require.NoError(w.t, err)
	assert.Empty(w.t, again.Entries, "a second run decides nothing")
	assert.Empty(w.t, again.Changes, "a second run changes nothing")
	w.audit.checkEverything(again)
	return again
}

// review is the office's work: decisions on old deposits, an undoing, an invoice paid in cash, a settlement.
func (w *world) review(result *reconcile.Result) {
	for _, d := range result.Deposits {
		in := w.intents[d.ID]
		isOld := d.Date.AddDays(10).Cmp(w.today()) < 0
		choice := reconcile.Choice{AccountID: d.AccountID, DepositID: d.ID, AcceptShortfall: in.isShort}
		switch {
		case d.State == reconcile.StateNeedsPerson && isOld:
			for _, b := range slices.Concat(in.invoices, in.notes) {
				choice.Documents = append(choice.Documents, b.LegalNumber)
			}
		case d.State == reconcile.StateApplied && w.chance(0.005):
			choice.Undo = true
		default:
			continue
		}
		_, err := w.steady.Decide(w.t.Context(), choice)
		if _, refused := errors.AsType[*reconcile.Problem](err); !refused {
			require.NoError(w.t, err)
		}
	}

	p := pick(w.random, w.payers...)
	if len(p.unpaid) > 0 && w.audit.payByOtherMeans(p.unpaid[0].ID) {
		p.unpaid = p.unpaid[1:]
	}
	w.catchUp()
	_, err := w.fake.Settle(pick(w.random, w.payers...).account)
	require.NoError(w.t, err)
}

// addScore judges every entry that a rule made, whatever became of it, against what its payer meant.
func (w *world) addScore(total *score) {
	applied, wrong, otherFee := map[int64]bool{}, map[int64]bool{}, map[int64]bool{}
	byPerson := rules{reconcile.RulePerson, reconcile.RuleAdjustment, reconcile.RuleUndone, reconcile.RuleReversed}
	for _, entry := range w.audit.entries {
		if slices.Contains(byPerson, entry.Rule) {
			continue
		}
		var meant []*bill
		for _, part := range entry.Deposits {
			meant = append(meant, w.intents[part.ID].invoices...)
		}
		for _, part := range entry.Deposits {
			p := w.intents[part.ID].payer
			applied[part.ID] = applied[part.ID] || !part.Amount.IsZero()
			for _, document := range entry.Documents {
				switch {
				case document.Type.Sign() < 0 || slices.ContainsFunc(meant, func(b *bill) bool { return b.ID == document.ID }):
				case p.fee > 0 && entry.Customer.TaxID == p.client.TaxID:
					otherFee[part.ID] = true
				default:
					wrong[part.ID] = true
					w.t.Logf("deposit %d, of %s, was not meant for %s: %v", part.ID, w.intents[part.ID].amount, document.LegalNumber, entry)
				}
			}
		}
	}
	count := func(n *int, counts bool) {
		if counts {
			*n++
		}
	}
	for id, in := range w.intents {
		if !in.reversed {
			total.deposits++
			count(&total.applied, applied[id])
			count(&total.wrong, wrong[id])
			count(&total.otherFee, otherFee[id] && !wrong[id])
		}
	}
}

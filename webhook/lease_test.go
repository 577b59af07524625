package webhook_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/webhook"
)

var entryID = idem.EntryID{BaseURL: "webhook", Company: "collect", Key: "evt_01"}

// runLog is a handler's function that notes its runs, and takes some time unless its context ends.
type runLog struct {
	takes      time.Duration
	mu         sync.Mutex
	mayHaveRun []bool
}

func (l *runLog) record(ctx context.Context, e *webhook.Event) error {
	l.mu.Lock()
	l.mayHaveRun = append(l.mayHaveRun, e.MayHaveRun)
	l.mu.Unlock()
	select {
	case <-time.After(l.takes):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// link is one replica's connection to a journal.
type link struct {
	idem.Journal
	// down fails writes, and lossy stores them and then reports a failure.
	down, lossy atomic.Bool
}

func (l *link) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	if l.down.Load() {
		return false, errors.New("disk full")
	}
	swapped, err := l.Journal.Swap(ctx, e)
	if l.lossy.Load() {
		return false, errors.New("connection lost")
	}
	return swapped, err
}

func TestFinishedEventIsNotHandledAgain(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		var runs, audits runLog
		j := at.MustOpen(t)
		assert.Equal(t, 200, deliver(newHandler(t, webhook.Config{Journal: j}, runs.record)))
		assert.Equal(t, 200, deliver(newHandler(t, webhook.Config{Journal: at.MustOpen(t)}, runs.record)), "after a restart")
		assert.Equal(t, 200, deliver(newHandler(t, webhook.Config{Journal: j, Name: "audit"}, audits.record)))
		assert.Equal(t, []bool{false}, runs.mayHaveRun)
		assert.Equal(t, []bool{false}, audits.mayHaveRun, "another name has its own memory")

		e, err := j.Get(t.Context(), entryID)
		require.NoError(t, err)
		assert.Equal(t, idem.Done, e.State)
		assert.NotContains(t, fmt.Sprintf("%v %s", e, e.Result), "PEÑA")
	})
}

func TestRacingReplicasHandleEachEventOnce(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		const events = 20
		var runs runLog
		var replicas sync.WaitGroup
		for range 4 {
			h := newHandler(t, webhook.Config{Journal: at.MustOpen(t)}, runs.record)
			replicas.Go(func() {
				for i := range events {
					assert.Contains(t, []int{200, 409}, serve(h, delivery(fmt.Sprintf(`{"id":"evt_%d","type":"a"}`, i))).Code)
				}
			})
		}
		replicas.Wait()
		assert.Equal(t, make([]bool, events), runs.mayHaveRun)
	})
}

func TestFailedEventRunsAgainAtOnce(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error":  func() error { return errors.New("no") },
		"panic":  func() error { panic(http.ErrAbortHandler) },
		"Goexit": func() error { runtime.Goexit(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			var seen []bool
			h := newHandler(t, webhook.Config{Journal: &idem.MemoryJournal{}}, func(_ context.Context, e *webhook.Event) error {
				e.ID = "changed by the function"
				if seen = append(seen, e.MayHaveRun); len(seen) == 1 {
					return fail()
				}
				return nil
			})
			var first sync.WaitGroup
			first.Go(func() { assert.Equal(t, 500, deliver(h)) })
			first.Wait()
			assert.Equal(t, 200, deliver(h))
			assert.Equal(t, 200, deliver(h))
			assert.Equal(t, []bool{false, true}, seen)
		})
	}
}

// replicas is two handlers on one journal. The first, a, is slow and its link can fail.
type replicas struct {
	link         link
	a, b         http.Handler
	aRuns, bRuns runLog
}

func withReplicas(t *testing.T, test func(*testing.T, *replicas)) {
	synctest.Test(t, func(t *testing.T) {
		r := &replicas{link: link{Journal: &idem.MemoryJournal{}}, aRuns: runLog{takes: 4 * time.Minute}}
		r.a = newHandler(t, webhook.Config{Journal: &r.link}, r.aRuns.record)
		r.b = newHandler(t, webhook.Config{Journal: r.link.Journal}, r.bRuns.record)
		test(t, r)
	})
}

func TestLongRunKeepsItsEventAfterTheSenderHangsUp(t *testing.T) {
	withReplicas(t, func(t *testing.T, r *replicas) {
		sender, hangUp := context.WithTimeout(t.Context(), 10*time.Second)
		defer hangUp()
		first := start(r.a, delivery(vectorBody).WithContext(sender))
		for range 7 {
			time.Sleep(31 * time.Second)
			assert.Equal(t, 409, deliver(r.a))
			assert.Equal(t, 409, deliver(r.b))
		}
		assert.Equal(t, 200, <-first)
		assert.Equal(t, 200, deliver(r.b))
		assert.Equal(t, []bool{false}, r.aRuns.mayHaveRun)
		assert.Empty(t, r.bRuns.mayHaveRun)
	})
}

// To the journal, a replica that can no longer write is one that has crashed.
func TestCrashedRunIsRepeatedAfterItsLease(t *testing.T) {
	withReplicas(t, func(t *testing.T, r *replicas) {
		first := start(r.a, delivery(vectorBody))
		r.link.down.Store(true)
		time.Sleep(59 * time.Second)
		require.Len(t, first, 1, "the first run is stopped before its lease ends")
		assert.Equal(t, 503, <-first)
		assert.Equal(t, 409, deliver(r.b))
		time.Sleep(time.Second)
		assert.Equal(t, 200, deliver(r.b))
		assert.Equal(t, 200, deliver(r.b))
		assert.Equal(t, []bool{true}, r.bRuns.mayHaveRun)
	})
}

func TestUnwritableJournalStopsTheHandling(t *testing.T) {
	withReplicas(t, func(t *testing.T, r *replicas) {
		r.link.down.Store(true)
		assert.Equal(t, 503, deliver(r.a))
		assert.Empty(t, r.aRuns.mayHaveRun)
		r.link.down.Store(false)
		assert.Equal(t, 200, deliver(r.a))
		assert.Equal(t, []bool{false}, r.aRuns.mayHaveRun)
	})
}

func TestSuccessThatCannotBeRecordedIsAcknowledged(t *testing.T) {
	withReplicas(t, func(t *testing.T, r *replicas) {
		r.aRuns.takes = time.Second
		first := start(r.a, delivery(vectorBody))
		r.link.down.Store(true)
		assert.Equal(t, 200, <-first)
		time.Sleep(time.Minute)
		assert.Equal(t, 200, deliver(r.b))
		assert.Equal(t, []bool{true}, r.bRuns.mayHaveRun)
	})
}

func TestFunctionThatIgnoresItsContextKeepsItsLease(t *testing.T) {
	withReplicas(t, func(t *testing.T, r *replicas) {
		first := start(newHandler(t, webhook.Config{Journal: &r.link}, func(context.Context, *webhook.Event) error {
			time.Sleep(time.Hour)
			return nil
		}), delivery(vectorBody))
		r.link.lossy.Store(true)
		time.Sleep(15 * time.Second)
		r.link.lossy.Store(false)
		time.Sleep(50 * time.Minute)
		assert.Equal(t, 409, deliver(r.b))
		assert.Equal(t, 200, <-first)
		assert.Equal(t, 200, deliver(r.b))
		assert.Empty(t, r.bRuns.mayHaveRun)
	})
}

func TestRunThatWasTakenOverStopsAndFreesNothing(t *testing.T) {
	withReplicas(t, func(t *testing.T, r *replicas) {
		first := start(r.a, delivery(vectorBody))
		aheadRuns := runLog{takes: time.Minute}
		ahead := func() time.Time { return time.Now().Add(2 * time.Minute) }
		second := start(newHandler(t, webhook.Config{Journal: r.link.Journal, Now: ahead}, aheadRuns.record), delivery(vectorBody))
		assert.Equal(t, 500, <-first)
		assert.Equal(t, 409, deliver(r.b))
		assert.Equal(t, 200, <-second)
		assert.Equal(t, []bool{true}, aheadRuns.mayHaveRun)
	})
}

package idem_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
)

func withLookup(lookup func(keyMayBeLost bool) ([]byte, error)) idem.Request {
	req := payment
	req.Lookup = func(_ context.Context, keyMayBeLost bool) ([]byte, error) { return lookup(keyMayBeLost) }
	return req
}

var neverFound = withLookup(func(bool) ([]byte, error) { return nil, nil })

func TestLookupComesBeforeEveryAttemptInDoubt(t *testing.T) {
	failed := answer(500, "")
	for name, tc := range map[string]struct {
		earlier []transport // one call each; nil is a call that is killed
		steps   []transport
		want    []bool
	}{
		"no doubt":                    {steps: []transport{answer(429, ""), created}},
		"in this call":                {steps: []transport{lost, failed, lost, created}, want: []bool{false, true, true}},
		"an earlier reply was lost":   {earlier: []transport{lost}, steps: []transport{created}, want: []bool{false}},
		"an earlier call got a 5xx":   {earlier: []transport{failed, lost}, steps: []transport{created}, want: []bool{true}},
		"an earlier call died":        {earlier: []transport{nil, lost}, steps: []transport{created}, want: []bool{true}},
		"an earlier call was refused": {earlier: []transport{failed, refusal}, steps: []transport{created}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				journal := using(new(idem.MemoryJournal))
				for _, server := range tc.earlier {
					if server == nil {
						die(t, neverFound, journal)
						continue
					}
					_, _ = newSender(t, server, journal, attempts(1)).Send(t.Context(), neverFound)
				}
				var got []bool
				req := payment
				req.Lookup = func(ctx context.Context, keyMayBeLost bool) ([]byte, error) {
					_, limited := ctx.Deadline()
					assert.False(t, limited)
					assert.Nil(t, httptrace.ContextClientTrace(ctx))
					got = append(got, keyMayBeLost)
					return nil, nil
				}
				resp, err := newSender(t, play(tc.steps...), journal).Send(t.Context(), req)
				require.NoError(t, err)
				assert.Equal(t, tc.want, got)
				assert.Equal(t, tc.want != nil, resp.Doubted)
			})
		})
	}
}

func TestWhatALookupSaysEndsTheCall(t *testing.T) {
	for _, failure := range []error{nil, errLost, fmt.Errorf("two records: %w", idem.ErrUnsettled)} {
		synctest.Test(t, func(t *testing.T) {
			server := play(answer(500, ""))
			s := newSender(t, server, using(new(idem.MemoryJournal)))
			req := withLookup(func(bool) ([]byte, error) { return []byte(`{"id":7}`), failure })
			req.Decode = func(*idem.Response) error { return errors.New("must not be called") }
			resp, err := s.Send(t.Context(), req)
			require.ErrorIs(t, err, failure)
			assert.Len(t, server.times, 1)
			e := recall(t, s)
			if failure != nil {
				require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
				assert.Equal(t, errors.Is(failure, errLost), idem.TryLater(err))
				assert.Equal(t, idem.InDoubt, e.State)
				return
			}
			assert.Equal(t, idem.Response{Body: []byte(`{"id":7}`), Doubted: true}, resp)
			assert.Equal(t, []any{idem.Done, 0, resp.Body, true}, []any{e.State, e.Status, e.Result, req.Matches(e)})
		})
	}
}

func TestReplicasPayOnceOnAServerThatForgetsAFailedKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var paid int
		forgetful := transport(func(r *http.Request) (*http.Response, error) {
			time.Sleep(40 * time.Second)
			mu.Lock()
			defer mu.Unlock()
			paid++
			return answer(500, "")(r)
		})
		req := withLookup(func(bool) ([]byte, error) {
			mu.Lock()
			defer mu.Unlock()
			if paid == 0 {
				return nil, nil
			}
			return []byte(`{"id":1}`), nil
		})
		journal := using(new(idem.MemoryJournal))
		var wg sync.WaitGroup
		for i, off := range []time.Duration{0, 10 * time.Minute, -10 * time.Minute} {
			s := newSender(t, forgetful, journal, clockOff(off), func(c *idem.Config) { c.AttemptTimeout = time.Minute >> i })
			wg.Go(func() {
				time.Sleep(time.Duration(i) * time.Second)
				_, err := s.Send(t.Context(), req)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.Equal(t, 1, paid)
	})
}

func TestAnAttemptByAnotherCallDuringTheLookupMeansLookingAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := using(new(idem.MemoryJournal))
		other := func() { _, _ = newSender(t, answer(500, ""), journal, attempts(1)).Send(t.Context(), neverFound) }
		other()
		server, overtaken := play(created), false
		_, err := newSender(t, server, journal).Send(t.Context(), withLookup(func(bool) ([]byte, error) {
			if overtaken {
				return []byte(`{"id":1}`), nil
			}
			other()
			overtaken = true
			return nil, nil
		}))
		require.NoError(t, err)
		assert.Empty(t, server.times)
	})
}

func TestAKilledCallIsWaitedForOnlyWhileItsAttemptMayLast(t *testing.T) {
	for later, want := range map[time.Duration]time.Duration{0: 31 * time.Second, 2 * time.Minute: 0} {
		synctest.Test(t, func(t *testing.T) {
			journal := using(new(idem.MemoryJournal))
			die(t, neverFound, journal)
			time.Sleep(later)
			start := time.Now()
			_, err := newSender(t, created, journal).Send(t.Context(), neverFound)
			require.NoError(t, err)
			assert.WithinDuration(t, start.Add(want), time.Now(), 500*time.Millisecond)
		})
	}
}

func TestSettleAppliedWritesAnyEntryThatIsNotDone(t *testing.T) {
	changed := payment
	changed.Body = []byte(`{"amount":2}`)
	for name, tc := range map[string]struct {
		server transport
		first  idem.Request
		want   string
	}{
		"missing":               {created, read, `{"id":7}`},
		"in doubt":              {lost, payment, `{"id":7}`},
		"refused, another body": {refusal, changed, `{"id":7}`},
		"done":                  {created, payment, `{"id":1}`},
	} {
		s := newSender(t, tc.server, using(new(idem.MemoryJournal)), attempts(1))
		_, _ = s.Send(t.Context(), tc.first)
		require.NoError(t, s.SettleApplied(t.Context(), payment.Key, []byte(`{"id":7}`)), name)
		resp, err := s.Send(t.Context(), payment)
		require.NoError(t, err, name)
		assert.JSONEq(t, tc.want, string(resp.Body), name)
	}
}

func TestAnAbandonedEntryIsSentAgainInAFreshWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := using(new(idem.MemoryJournal))
		s := newSender(t, lost, journal, attempts(1))
		_, _ = s.Send(t.Context(), neverFound)
		stale := recall(t, s)
		_, _ = s.Send(t.Context(), neverFound)
		require.NoError(t, s.SettleNotApplied(t.Context(), stale))
		require.Equal(t, idem.InDoubt, recall(t, s).State, "it had changed")

		s = newSender(t, play(lost, created), journal, func(c *idem.Config) { c.Credential = "new" })
		time.Sleep(59 * time.Minute)
		_, err := s.Send(t.Context(), neverFound)
		require.ErrorIs(t, err, idem.ErrUnsettled)
		require.False(t, s.Abandoned(t.Context(), recall(t, s)))
		time.Sleep(10 * time.Minute)
		require.True(t, s.Abandoned(t.Context(), recall(t, s)), "a call that made no attempt does not count")

		require.NoError(t, s.SettleNotApplied(t.Context(), recall(t, s)))
		_, err = s.Send(t.Context(), neverFound)
		assert.NoError(t, err)
	})
}

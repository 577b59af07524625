package idem_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/maxpaygo/maxpay-go/idem"
)

func TestBackoffDoublesWithJitterUpToItsCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		firstWaits := map[time.Duration]bool{}
		for range 20 {
			server := play(lost)
			_, err := newSender(t, server).Send(t.Context(), payment)
			require.Error(t, err)
			require.Len(t, server.times, 8)
			for i, span := range []time.Duration{250, 500, 1000, 2000, 4000, 8000, 8000} {
				assert.WithinRange(t, server.times[i+1], server.times[i].Add(span*time.Millisecond/2), server.times[i].Add(span*time.Millisecond))
			}
			firstWaits[server.times[1].Sub(server.times[0])] = true
		}
		assert.Greater(t, len(firstWaits), 10)
	})
}

func TestRetryAfterIsHonouredUpToACap(t *testing.T) {
	for name, tc := range map[string]struct {
		header []string
		wait   time.Duration
	}{
		"seconds":                    {[]string{"Retry-After", "7"}, 7 * time.Second},
		"a day":                      {[]string{"Retry-After", "86400"}, time.Minute},
		"beyond any integer":         {[]string{"Retry-After", "99999999999999999999"}, time.Minute},
		"a date":                     {[]string{"Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT"}, 9 * time.Second},
		"a date on a different time": {[]string{"Retry-After", "Sat, 01 Jan 2000 03:00:04 GMT", "Date", "Sat, 01 Jan 2000 03:00:00 GMT"}, 4 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := play(answer(429, "", tc.header...), created)
				_, err := newSender(t, server).Send(t.Context(), payment)
				require.NoError(t, err)
				assert.Equal(t, tc.wait, server.times[1].Sub(server.times[0]))
			})
		})
	}
}

func TestNoWaitStartsThatTheDeadlineCannotCover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		start := time.Now()
		_, err := newSender(t, answer(429, "", "Retry-After", "30")).Send(ctx, payment)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorIs(t, err, statusError(429))
		assert.Zero(t, time.Since(start))
	})
}

func TestEachAttemptHasItsOwnTimeout(t *testing.T) {
	var hang transport = func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	for name, change := range map[string]func(*idem.Config){
		"AttemptTimeout":     func(c *idem.Config) { c.AttemptTimeout = 3 * time.Second },
		"HTTPClient.Timeout": func(c *idem.Config) { c.HTTPClient.Timeout = 3 * time.Second },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var took []time.Duration
				_, err := newSender(t, play(hang, hang, created), change, func(c *idem.Config) {
					c.OnAttempt = func(a idem.Attempt) { took = append(took, a.Duration) }
				}).Send(t.Context(), payment)
				require.NoError(t, err)
				assert.Equal(t, []time.Duration{3 * time.Second, 3 * time.Second, 0}, took)
			})
		})
	}
}

// limited is a server with a token bucket, 40 ms away.
type limited struct {
	bucket   *rate.Limiter
	requests atomic.Int64
}

func (l *limited) RoundTrip(r *http.Request) (*http.Response, error) {
	l.requests.Add(1)
	time.Sleep(20 * time.Millisecond)
	defer time.Sleep(20 * time.Millisecond)
	if !l.bucket.Allow() {
		return answer(429, "", "Retry-After", "1")(r)
	}
	return created(r)
}

// drive makes n calls from 64 goroutines, and returns the time that the fake clock shows for them.
func drive(t *testing.T, s *idem.Sender, n int64) time.Duration {
	start := time.Now()
	var next atomic.Int64
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			for next.Add(1) <= n {
				_, err := s.Send(t.Context(), payment)
				assert.NoError(t, err)
			}
		})
	}
	wg.Wait()
	return time.Since(start)
}

func TestPacerFindsTheServersRate(t *testing.T) {
	for _, tc := range []struct {
		rate, burst int
		calls       int64
		use         float64
	}{{10, 10, 2500, 0.9}, {100, 100, 2500, 0.9}, {1000, 1000, 10_000, 0.9}, {100, 1000, 5000, 0.9}, {100, 5, 5000, 0.6}, {2, 2, 2500, 0.9}} {
		t.Run(fmt.Sprintf("%d a second, burst %d", tc.rate, tc.burst), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := &limited{bucket: rate.NewLimiter(rate.Limit(tc.rate), tc.burst)}
				took := drive(t, newSender(t, server), tc.calls)
				allowed := float64(tc.burst) + took.Seconds()*float64(tc.rate)
				t.Logf("used %.3f of the limit, with %d requests", float64(tc.calls)/allowed, server.requests.Load())
				assert.GreaterOrEqual(t, float64(tc.calls)/allowed, tc.use)
				if tc.rate >= 10 {
					assert.LessOrEqual(t, server.requests.Load(), tc.calls*105/100)
				}
			})
		})
	}
}

func TestPacerRecoversWhenTheLimitLifts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &limited{bucket: rate.NewLimiter(10, 10)}
		s := newSender(t, server)
		drive(t, s, 300)
		server.bucket.SetLimit(rate.Inf)
		assert.Less(t, drive(t, s, 10_000), time.Minute)
		assert.Less(t, drive(t, s, 64), 100*time.Millisecond)
	})
}

func TestA429PausesOtherCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := play(answer(429, "", "Retry-After", "5"), created)
		s := newSender(t, server)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := s.Send(ctx, payment)
		require.Error(t, err)
		_, err = s.Send(t.Context(), idem.Request{Method: http.MethodGet, Path: "/other"})
		require.NoError(t, err)
		assert.Equal(t, 5*time.Second, server.times[1].Sub(server.times[0]))
	})
}

func quickBackoff(c *idem.Config) { c.MinBackoff, c.MaxBackoff = time.Millisecond, 5*time.Millisecond }

// perMinute returns limiters of 20 requests a minute.
func perMinute() map[string]func() bool {
	var minute time.Time
	var used int
	return map[string]func() bool{
		"bucket of 20": rate.NewLimiter(rate.Every(3*time.Second), 20).Allow,
		"bucket of 1":  rate.NewLimiter(rate.Every(3*time.Second), 1).Allow,
		"fixed window": func() bool {
			if now := time.Now().Truncate(time.Minute); !now.Equal(minute) {
				minute, used = now, 0
			}
			used++
			return used <= 20
		},
	}
}

func TestTwentyRequestsAMinuteAreEnough(t *testing.T) {
	const calls = 600
	for limiter := range perMinute() {
		for _, retryAfter := range []string{"1", "60", ""} {
			for backoff, option := range map[string]func(*idem.Config){"default": attempts(0), "short": quickBackoff} {
				t.Run(fmt.Sprintf("%s, Retry-After %q, %s backoff", limiter, retryAfter, backoff), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						var mu sync.Mutex
						allow := perMinute()[limiter]
						server := play(func(r *http.Request) (*http.Response, error) {
							time.Sleep(40 * time.Millisecond)
							mu.Lock()
							defer mu.Unlock()
							if allow() {
								return created(r)
							}
							return answer(429, "", "Retry-After", retryAfter)(r)
						})
						use := calls / (20 + 20*drive(t, newSender(t, server, option), calls).Minutes())
						t.Logf("used %.2f of the limit, with %d requests", use, len(server.times))
						assert.LessOrEqual(t, len(server.times), calls*3/2)
						if limiter != "bucket of 1" { // which saves up nothing during a pause
							assert.Greater(t, use, 0.6)
						}
					})
				})
			}
		}
	}
}

func TestTenMinutesOf429EndEveryCall(t *testing.T) {
	for _, retryAfter := range []string{"1", "60", ""} {
		synctest.Test(t, func(t *testing.T) {
			server := play(answer(429, "", "Retry-After", retryAfter))
			s, start := newSender(t, server, quickBackoff), time.Now()
			var wg sync.WaitGroup
			for range 64 {
				wg.Go(func() {
					_, err := s.Send(t.Context(), payment)
					assert.ErrorContains(t, err, "rate limit")
					assert.True(t, idem.TryLater(err) && !errors.Is(err, idem.ErrOutcomeUnknown))
					assert.WithinRange(t, time.Now(), start.Add(10*time.Minute), start.Add(12*time.Minute))
				})
			}
			wg.Wait()
			assert.Less(t, len(server.times), 200)

			server.steps = []transport{created}
			_, err := s.Send(t.Context(), payment)
			assert.NoError(t, err, "a later call tries again")
		})
	}
}

func TestOtherCallsProgressKeepsALimitedCallWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lifted := time.Now().Add(30 * time.Minute)
		s := newSender(t, transport(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodPost && time.Now().Before(lifted) {
				return answer(429, "")(r)
			}
			return created(r)
		}))
		var wg sync.WaitGroup
		wg.Go(func() {
			for range 6 {
				time.Sleep(5 * time.Minute)
				_, err := s.Send(t.Context(), read)
				assert.NoError(t, err)
			}
		})
		_, err := s.Send(t.Context(), payment)
		assert.NoError(t, err)
		wg.Wait()
	})
}

func TestAConflictIsWaitedForWhileAnotherCopyMayBeInFlight(t *testing.T) {
	for name, tc := range map[string]struct {
		inFlight, within time.Duration
		final, succeeds  bool
	}{
		"it ends":                 {inFlight: 25 * time.Second, within: 30 * time.Second, succeeds: true},
		"it lasts":                {inFlight: time.Hour, within: 35 * time.Second},
		"the caller knows better": {inFlight: time.Second, final: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, req := time.Now(), payment
				req.ConflictIsFinal = tc.final
				_, err := newSender(t, transport(func(r *http.Request) (*http.Response, error) {
					if time.Since(start) < tc.inFlight {
						return answer(409, "")(r)
					}
					return created(r)
				}), quickBackoff).Send(t.Context(), req)
				assert.Equal(t, tc.succeeds, err == nil, "%v", err)
				assert.Equal(t, !tc.succeeds, errors.Is(err, idem.ErrOutcomeUnknown))
				assert.LessOrEqual(t, time.Since(start), tc.within)
			})
		})
	}
}

package idem_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
)

func TestOutcomeOfEachSequence(t *testing.T) {
	const done, refused, unknown = "done", "refused", "unknown"
	status := func(code int) transport { return answer(code, "") }
	for name, tc := range map[string]struct {
		steps    []transport
		attempts int
		outcome  string
		tryLater bool
	}{
		"success":                    {[]transport{created}, 1, done, false},
		"lost, then success":         {[]transport{lost, created}, 2, done, false},
		"408, then success":          {[]transport{status(408), created}, 2, done, false},
		"500, 502, then success":     {[]transport{status(500), status(502), created}, 3, done, false},
		"503, 504, then success":     {[]transport{status(503), status(504), created}, 3, done, false},
		"always lost":                {[]transport{lost}, 3, unknown, true},
		"always 503":                 {[]transport{status(503)}, 3, unknown, true},
		"501 is not retried":         {[]transport{status(501)}, 1, unknown, true},
		"429s use up no attempt":     {[]transport{status(429), status(429), status(429), lost, lost, created}, 6, done, false},
		"always 408":                 {[]transport{status(408)}, 3, refused, true},
		"refusal":                    {[]transport{refusal}, 1, refused, false},
		"403":                        {[]transport{status(403)}, 1, refused, false},
		"key reuse":                  {[]transport{reuse}, 1, refused, false},
		"redirect":                   {[]transport{answer(307, "", "Location", "/other")}, 1, refused, false},
		"see other":                  {[]transport{answer(303, "", "Location", "/other")}, 1, unknown, true},
		"unlisted 409":               {[]transport{status(409)}, 13, unknown, true},
		"lost, unlisted 409, stored": {[]transport{lost, status(409), created}, 3, done, false},
		"lost, then refusal":         {[]transport{lost, refusal}, 2, refused, false},
		"lost, then 401":             {[]transport{lost, status(401)}, 2, unknown, true},
		"lost, 429, then 403":        {[]transport{lost, status(429), status(403)}, 3, unknown, true},
		"504, then ignored":          {[]transport{status(504), answer(422, "ignored")}, 2, unknown, true},
		"lost, then key reuse":       {[]transport{lost, reuse}, 2, unknown, true},
		"lost, then a proxy's 400":   {[]transport{lost, answer(400, "<html>")}, 2, unknown, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := play(tc.steps...)
				_, err := newSender(t, server, attempts(3)).Send(t.Context(), payment)
				outcome := done
				if errors.Is(err, idem.ErrOutcomeUnknown) {
					outcome = unknown
				} else if err != nil {
					outcome = refused
				}
				assert.Equal(t, tc.outcome, outcome, "%v", err)
				assert.Len(t, server.times, tc.attempts)
				assert.Equal(t, tc.tryLater, idem.TryLater(err))
			})
		})
	}
}

func TestUnknownOutcomeHasItsKeyDeadlineAndLastReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := newSender(t, answer(503, "")).Send(t.Context(), payment)
		unknown, ok := errors.AsType[*idem.OutcomeUnknownError](err)
		require.True(t, ok)
		assert.Equal(t, "k", unknown.Key)
		assert.Equal(t, 54*time.Minute+30*time.Second, unknown.SafeUntil.Sub(start))
		assert.ErrorIs(t, err, statusError(503))
	})
}

func TestAReadIsNeverInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := newSender(t, lost).Send(t.Context(), idem.Request{Method: http.MethodGet, Path: "/payments"})
		require.ErrorIs(t, err, errLost)
		assert.NotErrorIs(t, err, idem.ErrOutcomeUnknown)
		assert.True(t, idem.TryLater(err))
	})
}

func TestUndecodableSuccessIsUnknown(t *testing.T) {
	req := payment
	req.Decode = func(*idem.Response) error { return errors.New("no id") }
	_, err := newSender(t, created).Send(t.Context(), req)
	assert.ErrorIs(t, err, idem.ErrOutcomeUnknown)
}

func TestCancelDuringBackoffEndsAtOnceAndKeepsTheDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		_, err := newSender(t, answer(503, "", "Retry-After", "30")).Send(ctx, payment)
		assert.Equal(t, time.Second, time.Since(start))
		require.ErrorIs(t, err, context.Canceled)
		require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
		assert.ErrorIs(t, err, statusError(503))
	})
}

func TestCancelJustAfterASuccessKeepsIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	resp, err := newSender(t, created, func(c *idem.Config) { c.OnAttempt = func(idem.Attempt) { cancel() } }).Send(ctx, payment)
	require.NoError(t, err)
	assert.JSONEq(t, `{"id":1}`, string(resp.Body))
}

func TestEndedContextSendsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	server := play(created)
	_, err := newSender(t, server).Send(ctx, payment)
	require.ErrorIs(t, err, context.Canceled)
	assert.NotErrorIs(t, err, idem.ErrOutcomeUnknown)
	assert.Empty(t, server.times)
}

func TestNoAttemptStartsAfterTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := play(answer(503, "", "Retry-After", "60"))
		start := time.Now()
		_, err := newSender(t, server, attempts(1000)).Send(t.Context(), payment)
		require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
		assert.Equal(t, 54*time.Minute, server.times[len(server.times)-1].Sub(start))
		assert.False(t, idem.TryLater(err))
	})
}

func TestAMachineThatSleptDoesNotResend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var slept time.Duration
		server := play(lost)
		_, err := newSender(t, server, func(c *idem.Config) {
			c.Now = func() time.Time { return time.Now().Round(0).Add(slept) }
			c.OnAttempt = func(idem.Attempt) { slept = 8 * time.Hour }
		}).Send(t.Context(), payment)
		require.ErrorIs(t, err, idem.ErrUnsettled)
		assert.Len(t, server.times, 1)
	})
}

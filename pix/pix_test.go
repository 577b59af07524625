package pix_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/pix"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

var charge = pix.Operation{Intent: "PEDIDO-123/charge", Amount: decimal.NewFromInt(500), PaymentMethod: "PIX", ExternalCode: "PEDIDO-123"}

func newClient(t *testing.T, fake *pixtest.Server, j idem.Journal, change ...func(*pix.Config)) *pix.Client {
	cfg := fake.Config(j)
	for _, f := range change {
		f(&cfg)
	}
	c, err := pix.New(cfg)
	require.NoError(t, err)
	return c
}

func oneAttempt(c *pix.Config) { c.MaxAttempts = 1 }

// The key was computed with Python's hashlib.
func TestKeyAndBodyAreStoredFormats(t *testing.T) {
	fake := new(pixtest.Server)
	server := httptest.NewServer(fake)
	defer server.Close()
	c := newClient(t, fake, journaltest.SQLite(t).MustOpen(t), func(c *pix.Config) { c.BaseURL, c.HTTPClient = server.URL, nil })

	op := charge
	op.Amount = decimal.RequireFromString("500.00")
	op.Extra = map[string]json.RawMessage{"to": json.RawMessage(`{ "z": 9007199254740993, "a": "Ñ<" }`)}
	fake.Inject(pixtest.DropAfter, pixtest.FailAfter, pixtest.FailBefore, pixtest.DropBefore)
	result, err := c.CreateTransaction(t.Context(), op)
	require.NoError(t, err)
	assert.Equal(t, "dcf1b174-2a2f-4389-b207-c00fb5b7e5d2", result.Key)
	assert.EqualValues(t, 4, uuid.MustParse(result.Key).Version())
	require.Len(t, fake.Records(), 1)
	assert.Equal(t, `{"amount":500,"externalCode":"PEDIDO-123","idempotencyKey":"`+result.Key+`","paymentMethod":"PIX","to":{"a":"Ñ<","z":9007199254740993}}`, fake.Records()[0].Body)
}

func TestOneOrderMayHaveSeveralOperations(t *testing.T) {
	fake := new(pixtest.Server)
	c := newClient(t, fake, journaltest.SQLite(t).MustOpen(t))
	second := charge
	second.Intent += "-2"
	for range 2 {
		_, err1 := c.CreateTransaction(t.Context(), charge)
		_, err2 := c.CreateTransaction(t.Context(), second)
		_, err3 := c.CreateDeposit(t.Context(), charge)
		_, err4 := c.CreateWithdrawal(t.Context(), charge)
		require.NoError(t, errors.Join(err1, err2, err3, err4))
	}
	var paths []string
	for _, r := range fake.Records() {
		paths = append(paths, r.Path)
	}
	assert.Equal(t, []string{"/transactions", "/transactions", "/deposits", "/withdrawals"}, paths)
}

func TestARestartResendsOnlyInsideTheHour(t *testing.T) {
	for later, want := range map[time.Duration]error{50 * time.Minute: nil, 54 * time.Minute: pix.ErrUnsettled, 48 * time.Hour: pix.ErrUnsettled} {
		fake, j := new(pixtest.Server), journaltest.SQLite(t).MustOpen(t)
		fake.Inject(pixtest.DropAfter)
		_, err := newClient(t, fake, j, oneAttempt).CreateWithdrawal(t.Context(), charge)
		require.ErrorIs(t, err, pix.ErrOutcomeUnknown)
		assert.True(t, pix.TryLater(err))

		fake.Advance(later)
		c := newClient(t, fake, j)
		_, err = c.CreateWithdrawal(t.Context(), charge)
		require.ErrorIs(t, err, want)
		if want != nil {
			assert.Equal(t, 1, fake.Requests())
			assert.False(t, pix.TryLater(err))
			doubts, err := j.InDoubt(t.Context())
			require.NoError(t, err)
			assert.Equal(t, `withdrawal "PEDIDO-123/charge"`, doubts[0].Operation)
			require.NoError(t, j.SettleApplied(t.Context(), doubts[0].EntryID, []byte(`{"seen":true}`)))
			result, err := c.CreateWithdrawal(t.Context(), charge)
			require.NoError(t, err)
			assert.JSONEq(t, `{"seen":true}`, string(result.Body))
		}
		assert.Len(t, fake.Records(), 1)
	}
}

func TestAHeldRepeatIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &pixtest.Server{Latency: 5 * time.Minute}
		c := newClient(t, fake, journaltest.SQLite(t).MustOpen(t))
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				_, err := c.CreateDeposit(t.Context(), charge)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.Len(t, fake.Records(), 1)
	})
}

func TestAChangedBodyIsRefusedLocally(t *testing.T) {
	changed := charge
	changed.Amount = decimal.NewFromInt(501)
	for fault, want := range map[pixtest.Fault]error{0: pix.ErrBodyChanged, pixtest.DropAfter: pix.ErrBodyChanged, pixtest.Refuse: nil} {
		fake := new(pixtest.Server)
		c := newClient(t, fake, journaltest.SQLite(t).MustOpen(t), oneAttempt)
		fake.Inject(fault)
		_, _ = c.CreateTransaction(t.Context(), charge)
		_, err := c.CreateTransaction(t.Context(), changed)
		require.ErrorIs(t, err, want)
		assert.Equal(t, want == nil, fake.Requests() == 2)
		assert.Len(t, fake.Records(), 1)
	}
}

func TestAReplyThatTheCallerRejectsIsUnknown(t *testing.T) {
	c := newClient(t, new(pixtest.Server), journaltest.SQLite(t).MustOpen(t), func(c *pix.Config) {
		c.CheckReply = func([]byte) error { return errors.New("no transaction id") }
	})
	_, err := c.CreateTransaction(t.Context(), charge)
	assert.ErrorIs(t, err, pix.ErrOutcomeUnknown)
}

func TestBadInputSendsNothing(t *testing.T) {
	fake := new(pixtest.Server)
	_, err := pix.New(fake.Config(nil))
	require.ErrorContains(t, err, "Journal is required")
	c := newClient(t, fake, journaltest.SQLite(t).MustOpen(t))
	for want, change := range map[string]func(*pix.Operation){
		"Intent":         func(op *pix.Operation) { op.Intent = "" },
		"Amount":         func(op *pix.Operation) { op.Amount = decimal.Zero },
		"out of range":   func(op *pix.Operation) { op.Amount = decimal.New(1, 1e9) },
		"Revision":       func(op *pix.Operation) { op.Revision = -1 },
		"externalCode":   func(op *pix.Operation) { op.ExternalCode = "\xff" },
		"idempotencyKey": func(op *pix.Operation) { op.Extra = map[string]json.RawMessage{"idempotencyKey": []byte(`"x"`)} },
		"not valid JSON": func(op *pix.Operation) { op.Extra = map[string]json.RawMessage{"to": []byte(`{`)} },
	} {
		op := charge
		change(&op)
		_, err := c.CreateTransaction(t.Context(), op)
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, fake.Requests())
}

func TestARefusalDoesNotAnswerForAnEarlierAttempt(t *testing.T) {
	fake, j := new(pixtest.Server), journaltest.SQLite(t).MustOpen(t)
	fake.Inject(pixtest.FailBefore, pixtest.Refuse, pixtest.Refuse)
	for range 2 {
		_, err := newClient(t, fake, j).CreateWithdrawal(t.Context(), charge)
		require.ErrorIs(t, err, pix.ErrOutcomeUnknown)
		require.ErrorContains(t, err, "422")
	}
}

func TestAWrongClockDoesNotReopenTheHour(t *testing.T) {
	check := func(t *testing.T, j idem.Journal) {
		for name, tc := range map[string]struct {
			first, second, later time.Duration
			want                 error
		}{
			"slow replica":                  {second: -10 * time.Minute, later: 61 * time.Minute, want: pix.ErrUnsettled},
			"fast first sender":             {first: 10 * time.Minute, later: 61 * time.Minute, want: pix.ErrUnsettled},
			"slow replica, inside the hour": {second: -10 * time.Minute, later: 50 * time.Minute},
		} {
			fake, op := new(pixtest.Server), charge
			op.Intent = name
			off := func(by time.Duration) func(*pix.Config) {
				return func(c *pix.Config) { c.Now = func() time.Time { return fake.Now().Add(by) } }
			}
			fake.Advance(1000 * time.Hour) // far from the database's clock
			fake.Inject(pixtest.DropAfter)
			_, err := newClient(t, fake, j, off(tc.first), oneAttempt).CreateWithdrawal(t.Context(), op)
			require.ErrorIs(t, err, pix.ErrOutcomeUnknown, name)
			fake.Advance(tc.later)
			_, err = newClient(t, fake, j, off(tc.second)).CreateWithdrawal(t.Context(), op)
			assert.ErrorIs(t, err, tc.want, name)
			assert.Len(t, fake.Records(), 1, name)
		}
	}
	t.Run("memory", func(t *testing.T) { check(t, new(idem.MemoryJournal)) })
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) { check(t, at.MustOpen(t)) })
}

func TestAFastClockThatNeverHeardFromThePlatformDoesNotLengthenTheHour(t *testing.T) {
	fake := new(pixtest.Server)
	j := struct{ idem.Journal }{new(idem.MemoryJournal)} // with no clock
	_, err := newClient(t, fake, j, oneAttempt, func(c *pix.Config) {
		c.Now = func() time.Time { return fake.Now().Add(3 * time.Hour) }
		direct, sent := c.HTTPClient.Transport, false
		c.HTTPClient.Transport = transport(func(r *http.Request) (*http.Response, error) {
			resp, err := direct.RoundTrip(r)
			sent = sent || r.Method == http.MethodPost
			if sent && err == nil {
				return nil, errors.Join(errors.New("the network went down"), resp.Body.Close())
			}
			return resp, err
		})
	}).CreateWithdrawal(t.Context(), charge)
	require.ErrorIs(t, err, pix.ErrOutcomeUnknown)

	fake.Advance(61 * time.Minute)
	_, err = newClient(t, fake, j).CreateWithdrawal(t.Context(), charge)
	require.ErrorIs(t, err, pix.ErrUnsettled)
	assert.Len(t, fake.Records(), 1)
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func TestNothingIsResentUntilThePlatformHasToldTheTime(t *testing.T) {
	fake, j := new(pixtest.Server), new(idem.MemoryJournal)
	fake.Inject(pixtest.DropAfter)
	_, err := newClient(t, fake, j, oneAttempt).CreateWithdrawal(t.Context(), charge)
	require.ErrorIs(t, err, pix.ErrOutcomeUnknown)

	var probes int
	_, err = newClient(t, fake, j, func(c *pix.Config) {
		c.HTTPClient.Transport = transport(func(r *http.Request) (*http.Response, error) {
			probes++
			assert.Equal(t, http.MethodHead, r.Method)
			assert.Empty(t, r.Header.Get("Authorization"))
			return nil, errors.New("connection reset")
		})
	}).CreateWithdrawal(t.Context(), charge)
	require.ErrorIs(t, err, pix.ErrOutcomeUnknown)
	assert.True(t, pix.TryLater(err))
	assert.Equal(t, 8, probes)
}

package maxpay_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// watched is a call as the hooks saw it.
type watched struct {
	name     string
	attempts []maxpay.Attempt
	ended    bool
	err      error
}

type watchedKey struct{}

// watch returns a client that has logged in, and the calls that it makes from then on.
func (w world) watch(t *testing.T) (*maxpay.Client, *[]*watched) {
	var calls []*watched
	c := w.with(t, func(c *maxpay.Config) {
		c.MaxRetryAfter = time.Minute
		c.OnCall = func(ctx context.Context, name string) (context.Context, func(error)) {
			call := &watched{name: name}
			calls = append(calls, call)
			return context.WithValue(ctx, watchedKey{}, call), func(err error) { call.ended, call.err = true, err }
		}
		c.OnAttempt = func(a maxpay.Attempt) {
			call := a.Context().Value(watchedKey{}).(*watched)
			call.attempts = append(call.attempts, a)
		}
	})
	require.NoError(t, second(c.Scopes(t.Context())))
	calls = nil
	return c, &calls
}

func TestAnAttemptNamesItsRoute(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c, calls := w.watch(t)
		_, _ = c.Receivables.SetStatus(t.Context(), 9001, maxpay.ReceivablePaid)
		_, _ = drain(c.RouteSettlements.Receivables(t.Context(), "zona/norte"))
		_, _ = c.Do(t.Context(), "GET", "/batches/abc", nil, nil)
		var routes []string
		for _, call := range *calls {
			routes = append(routes, call.name+": "+call.attempts[0].Route)
		}
		assert.Equal(t, []string{
			"PATCH /receivables/{id}/status: /receivables/{id}/status",
			"GET /route-settlements/{routeCode}/receivables: /route-settlements/{routeCode}/receivables",
			"Client.Do: /{endpoint}",
		}, routes)
	})
}

func TestAnAttemptSaysWhyItFailedAndWhatItWaited(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c, calls := w.watch(t)
		for _, fault := range []maxpaytest.Fault{
			{Kind: maxpaytest.HangBefore}, {Kind: maxpaytest.DropBefore}, {Kind: maxpaytest.CutReply},
			{Status: 502, Body: "<html>"}, {Status: 429, Header: http.Header{"Retry-After": {"3"}}},
		} {
			w.fake.Inject(fault)
		}
		require.NoError(t, second(c.Receivables.Create(t.Context(), w.invoice())))
		require.NoError(t, second(c.Me(t.Context())))

		attempts := (*calls)[0].attempts
		var causes []string
		for i, a := range attempts {
			causes = append(causes, a.Cause)
			if i > 0 {
				previous := attempts[i-1]
				assert.Equal(t, previous.Start.Add(previous.Duration+previous.Backoff+a.Paced), a.Start)
			}
		}
		assert.Equal(t, []string{"timeout", "connection", "unreadable-reply", "502", "rate-limit-exceeded", ""}, causes)
		assert.Equal(t, 3*time.Second, attempts[4].Backoff)
		assert.Regexp(t, "^req_", attempts[4].RequestID)
		assert.Zero(t, attempts[5].Backoff)
		assert.Positive(t, (*calls)[1].attempts[0].Paced)
	})
}

func TestEveryMethodIsOneCallThatEndsAsItsCallerSees(t *testing.T) {
	// Each is at least as valid as its method needs to get as far as a request.
	arguments := func(w world) []any {
		return []any{
			w.account, 0, kioskTaxID, time.Time{}, json.RawMessage(`{"description":"x"}`), []int64{}, kiosk, w.invoice(), payout,
			[]maxpay.ReceivableParams{w.invoice()}, maxpay.Invoice, maxpay.ReceivablePaid, maxpay.ReceivableEdit{Description: "x"},
			maxpay.AccountParams{AssociateID: 5}, maxpay.RouteSettlementParams{RouteCode: "R-1"},
			maxpay.ContactParams{Name: "Kiosco Sur", TaxID: kioskTaxID, Alias: "kiosco.sur"},
			maxpay.WebhookParams{URL: "http://127.0.0.1:0/events", Events: []string{"receivable.created"}},
			maxpay.AssociateParams{Type: "DRIVER", Name: "Chofer", LastName: "Uno", TaxID: kioskTaxID, DocumentNumber: "1", Phone: "+541100000000"},
			[]*maxpay.Transfer{{ID: 1}},
		}
	}
	var checked int
	for service := range reflect.TypeFor[maxpay.Client]().Fields() {
		if !service.IsExported() {
			continue
		}
		for method := range service.Type.Methods() {
			// Every request is answered as if it were the record, so that a method goes on to its later ones.
			for _, body := range []string{`{"id":1,"status":"PENDING"}`, `[]`} {
				inBubble(t, func(t *testing.T, w world) {
					c, calls := w.watch(t)
					w.fake.Inject(maxpaytest.Fault{Status: 200, Body: body, Times: -1})
					ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
					defer cancel()
					receiver := reflect.ValueOf(c).Elem().FieldByIndex(service.Index)
					results := method.Func.Call(valuesFor(method.Type, append(arguments(w), receiver.Interface(), ctx)))
					if len(*calls) == 0 {
						return // a list, which waits to be read, or a method that needs no request
					}
					checked++
					name := service.Name + "." + method.Name
					require.Len(t, *calls, 1, name)
					err, _ := results[len(results)-1].Interface().(error)
					assert.True(t, (*calls)[0].ended, name)
					assert.Equal(t, err, (*calls)[0].err, name)
				})
			}
		}
	}
	assert.Greater(t, checked, 110)
}

// valuesFor picks a function's arguments by type, and leaves the rest zero.
func valuesFor(function reflect.Type, known []any) []reflect.Value {
	var values []reflect.Value
	for parameter := range function.Ins() {
		value := reflect.New(parameter).Elem()
		for _, candidate := range known {
			if reflect.TypeOf(candidate).AssignableTo(parameter) {
				value.Set(reflect.ValueOf(candidate))
			}
		}
		values = append(values, value)
	}
	if function.IsVariadic() {
		return values[:len(values)-1]
	}
	return values
}

func TestTheLogHasTheCauseOfARetryAndOnlyTheDoubtsThatRemain(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		var logged strings.Builder
		c := w.with(t, func(c *maxpay.Config) { c.Logger, c.MaxAttempts = slog.New(slog.NewTextHandler(&logged, nil)), 1 })
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.FailAfter, Status: 500})
		require.NoError(t, third(c.Transfers.Ensure(t.Context(), payout)))
		assert.Regexp(t, `level=WARN msg=attempt operation="POST /transfers" .* request_id=req_\w+ cause=internal-error`, logged.String())
		assert.NotContains(t, logged.String(), "level=ERROR", "the look-up found it")

		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.DropBefore})
		require.ErrorIs(t, third(c.Receivables.Ensure(t.Context(), w.invoice())), maxpay.ErrOutcomeUnknown)
		assert.Equal(t, 1, strings.Count(logged.String(), `level=ERROR msg="outcome unknown" operation=Receivables.Ensure key=erp-`))
	})
}

func TestACallThatPanicsIsNoSuccess(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		var ended error
		c := w.with(t, func(c *maxpay.Config) {
			c.OnCall = func(ctx context.Context, _ string) (context.Context, func(error)) {
				return ctx, func(err error) { ended = err }
			}
			c.OnAttempt = func(a maxpay.Attempt) {
				if a.Key != "" {
					panic("a fault in the hook")
				}
			}
		})
		assert.PanicsWithValue(t, "a fault in the hook", func() { _, _, _ = c.Receivables.Ensure(t.Context(), w.invoice()) })
		assert.ErrorIs(t, ended, maxpay.ErrOutcomeUnknown)
	})
}

func TestWithNoRateLimitNothingIsPaced(t *testing.T) {
	c, calls := newWorld(t).watch(t)
	require.NoError(t, second(c.Me(t.Context())))
	assert.Zero(t, (*calls)[0].attempts[0].Paced)
}

package maxpay_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func createAgainst(t *testing.T, responder httpmock.Responder) error {
	c, _ := mocked(t, responder)
	return second(c.Receivables.Create(t.Context(), world{account: 7}.invoice()))
}

func TestProblemIsReadWhole(t *testing.T) {
	const body = `{"type":"t","title":"Invalid","status":400,"detail":"bad\nline","instance":"/v1/receivables","code":"validation",
		"requestId":"req_1","invalidParams":[{"name":"amount","reason":"too large"}],"private":"kept out"}`
	err := createAgainst(t, httpmock.NewStringResponder(400, body))
	assert.Equal(t, &maxpay.APIError{
		StatusCode: 400, Code: "validation", Title: "Invalid", Detail: "bad\nline", Type: "t", Instance: "/v1/receivables",
		RequestID: "req_1", InvalidParams: []maxpay.InvalidParam{{Name: "amount", Reason: "too large"}}, Body: []byte(body),
	}, as[*maxpay.APIError](t, err))
	assert.EqualError(t, err, `POST /receivables: maxpay: 400 Bad Request, code "validation": "bad\nline"; "amount: too large" (request "req_1")`)
}

func TestTypedConflicts(t *testing.T) {
	for _, id := range []int64{0, 9007199254740993} {
		duplicated := createAgainst(t, maxpaytest.DuplicatedLegalNumberResponder(id))
		exists := createAgainst(t, maxpaytest.AccountExistsResponder(id))
		reuse := createAgainst(t, maxpaytest.KeyReuseResponder(id))
		assert.Equal(t, id, as[*maxpay.DuplicatedLegalNumberError](t, duplicated).ExistingResourceID)
		assert.Equal(t, id, as[*maxpay.AccountExistsError](t, exists).ExistingResourceID)
		assert.Equal(t, id, as[*maxpay.IdempotencyKeyReuseError](t, reuse).ExistingResourceID)
		for _, err := range []error{duplicated, exists, reuse} {
			assert.Equal(t, 409, as[*maxpay.APIError](t, err).StatusCode)
			require.NotErrorIs(t, err, maxpay.ErrOutcomeUnknown)
			assert.False(t, maxpay.TryLater(err))
		}
	}
	odd := createAgainst(t, httpmock.NewStringResponder(409, `{"title":7,"existingResourceId":"12","code":"duplicated-legal-number"}`))
	assert.EqualValues(t, 12, as[*maxpay.DuplicatedLegalNumberError](t, odd).ExistingResourceID)
}

func TestWhatEachReplyProves(t *testing.T) { synctest.Test(t, whatEachReplyProves) }

func whatEachReplyProves(t *testing.T) {
	for _, tc := range []struct {
		status            int
		body              string
		unknown, tryLater bool
	}{
		{502, "<html>Bad gateway</html>", true, true},
		{503, "", true, true},
		{403, "<html>Blocked</html>", false, false},
		{429, `{"code":"rate-limit-exceeded"}`, false, true},
		{409, `{"code":"something-new"}`, true, true},
		{409, `{"code":"parent-receivable-not-modifiable"}`, false, false},
		{422, `{"code":"something-new"}`, false, false},
		{201, ``, true, true},
		{201, `{}`, true, true},
		{201, `null`, true, true},
		{200, `<html>Sign in</html>`, true, true},
		{201, `{"id":1,"amount":"abc"}`, true, true},
	} {
		err := createAgainst(t, httpmock.NewStringResponder(tc.status, tc.body))
		require.Error(t, err, tc)
		assert.Equal(t, tc.unknown, errors.Is(err, maxpay.ErrOutcomeUnknown), err)
		assert.Equal(t, tc.tryLater, maxpay.TryLater(err), err)
		assert.NotRegexp(t, "html|abc", err.Error())
		if tc.status >= 400 {
			assert.Equal(t, tc.body, string(as[*maxpay.APIError](t, err).Body))
		}
	}
	assert.False(t, maxpay.TryLater(nil))
}

func TestAChangeWithNoReplyReadsTheRecord(t *testing.T) {
	c, mock := mocked(t, httpmock.NewStringResponder(204, ""))
	mock.RegisterResponder("GET", "/v1/receivables/5", httpmock.NewStringResponder(200, `{"id":5,"status":"PAID"}`))
	r, err := c.Receivables.SetStatus(t.Context(), 5, maxpay.ReceivablePaid)
	require.NoError(t, err)
	assert.Equal(t, maxpay.ReceivablePaid, r.Status)

	_, err = c.Receivables.SetStatus(t.Context(), 6, maxpay.ReceivablePaid)
	assert.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
}

func TestTimestampsInAnyISOForm(t *testing.T) {
	for _, text := range []string{"2026-05-15T10:30:00-03:00", "2026-05-15T10:30:00.000-0300", "2026-05-15T10:30-03", "2026-05-15T10:30:00", "2026-05-15T13:30Z"} {
		c, _ := mocked(t, httpmock.NewStringResponder(200, `{"id":5,"creationDate":"`+text+`","modificationDate":null}`))
		r, err := c.Receivables.Get(t.Context(), 5)
		require.NoError(t, err)
		assert.Equal(t, "2026-05-15 13:30:00 +0000 UTC", r.CreationDate.UTC().String())
	}
}

package maxpay_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// receivableWith reads a receivable whose reply has these members besides its id.
func receivableWith(t *testing.T, members string) (*maxpay.Receivable, error) {
	c, _ := mocked(t, httpmock.NewStringResponder(200, `{"id":5,`+members+`}`))
	return c.Receivables.Get(t.Context(), 5)
}

func TestAmountsInRepliesRoundToTheCentavo(t *testing.T) {
	for sent, want := range map[string]string{
		`0.30000000000000004`: "0.30", `7.407`: "7.41", `"7.407"`: "7.41", `1.005`: "1.01", `-1.005`: "-1.01", `2.665`: "2.67",
		`1.00499999`: "1.00", `19.989999999999998`: "19.99", `5.551115123125783e-17`: "0.00", `-0.001`: "0.00", `"45000"`: "45000.00",
		`9999999999999999.991`: "9999999999999999.99", `0.1` + strings.Repeat("0", 80) + `1`: "0.10",
	} {
		r, err := receivableWith(t, `"amount":`+sent)
		require.NoError(t, err, sent)
		assert.Equal(t, want, r.Amount.String(), sent)
	}
}

func TestATimestampForADateIsItsDayInArgentina(t *testing.T) {
	for sent, want := range map[string]string{
		"2026-05-30T00:00:00-03:00": "2026-05-30", "2026-05-30T23:59:59-03:00": "2026-05-30", "2026-05-30T21:00:00-03:00": "2026-05-30",
		"2026-05-31T02:59:59Z": "2026-05-30", "2026-05-31T03:00:00Z": "2026-05-31", "2026-05-31T00:00:01Z": "2026-05-30",
		"2026-05-30T00:00:00Z": "2026-05-30", "2026-05-30T00:00:00.000+0000": "2026-05-30", "2026-05-31T01:00:00+02:00": "2026-05-30",
		"2026-05-30T00:00:00": "2026-05-30", "2026-05-30 21:00:00": "2026-05-30",
	} {
		r, err := receivableWith(t, `"dueDate":"`+sent+`"`)
		require.NoError(t, err, sent)
		assert.Equal(t, want, r.DueDate.String(), sent)
	}
}

func TestOddValuesAreRead(t *testing.T) {
	for members, want := range map[string]maxpay.Receivable{
		`"receivableAccountId":"9007199254740993"`:            {AccountID: 9007199254740993},
		`"clientId":12.0,"associateId":"1.2e1"`:               {ClientID: 12, AssociateID: 12},
		`"legalNumber":12345678901234567890123,"status":7`:    {LegalNumber: "12345678901234567890123", Status: "7"},
		`"description":true,"invoiceData":{"quote":1.00}`:     {Description: "true", InvoiceData: maxpay.InvoiceData{Quote: "1.00"}},
		`"clientId":"","dueDate":"","creationDate":""`:        {},
		`"invoiceData":"","issueDate":null,"externalId":null`: {},
	} {
		r, err := receivableWith(t, members)
		require.NoError(t, err, members)
		want.ID = 5
		assert.Equal(t, &want, r, members)
	}
}

func TestAValueThatCannotBeReadIsAnErrorThatNamesIt(t *testing.T) {
	for name, values := range map[string][]string{
		"amount":       {`"abc"`, `""`, `true`, `"1,50"`, `"1.234,50"`, `"NaN"`, `{}`, `[1]`, `1e17`, `1e999999999`, `9999999999999999.995`},
		"id":           {`""`, `"abc"`},
		"clientId":     {`12.5`, `"12.5"`, `9223372036854775808`, `false`, `"0x10"`},
		"dueDate":      {`"30/05/2026"`, `"2026-02-30"`, `"2026-02-30T10:00:00Z"`, `20260530`, `1780000000000`},
		"creationDate": {`"abc"`, `1780000000`},
		"description":  {`{}`, `["abc"]`},
		"invoiceData":  {`"abc"`, `7`},
	} {
		for _, value := range values {
			synctest.Test(t, func(t *testing.T) {
				r, err := receivableWith(t, fmt.Sprintf("%q:%s", name, value))
				require.ErrorContains(t, err, "#/"+name, value)
				assert.NotContains(t, err.Error(), "abc")
				assert.Nil(t, r)
			})
		}
	}
}

func TestAnOddValueChangesNothingElseInAList(t *testing.T) {
	c, _ := mocked(t, httpmock.NewStringResponder(200, `[`+wireNoteJSON+`,{"id":"7","amount":7.407},`+wireInvoiceJSON+`]`))
	rows, err := drain(c.Receivables.List(t.Context(), maxpay.ReceivableFilter{}))
	require.NoError(t, err)
	assert.Equal(t, []*maxpay.Receivable{wireNote, {ID: 7, Amount: wireAmount("7.41")}, wireInvoice}, rows)
}

func TestOddValuesAreReadInNestedAndSelfDecodingTypes(t *testing.T) {
	c, mock := mocked(t, httpmock.NewStringResponder(404, ""))
	for path, reply := range map[string]string{
		"/v1/clients/1":             `{"id":"1","taxId":30712345671,"branch":{"externalCode":2}}`,
		"/v1/clients/2":             `{"id":2,"branch":""}`,
		"/v1/receivable-accounts/1": `{"id":1,"stats":{"pendingAmount":0.30000000000000004},"owner":{"id":"3"}}`,
		"/v1/receivable-accounts/2": `{"id":2,"stats":""}`,
		"/v1/route-settlements/R":   `{"id":1,"receivableAccountIds":["3",4.0],"summary":{"receivablesCount":"2","byReceivableType":""}}`,
	} {
		mock.RegisterResponder("GET", path, httpmock.NewStringResponder(200, reply))
	}
	for id, want := range map[int64]*maxpay.ClientRecord{1: {ID: 1, TaxID: "30712345671", BranchExternalCode: "2"}, 2: {ID: 2}} {
		client, err := c.Clients.Get(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, client)
	}
	for id, want := range map[int64]*maxpay.Account{
		1: {ID: 1, Owner: maxpay.Owner{ID: 3}, Stats: &maxpay.AccountStats{PendingAmount: wireAmount("0.30")}},
		2: {ID: 2},
	} {
		account, err := c.Accounts.Get(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, account)
	}
	route, err := c.RouteSettlements.Get(t.Context(), "R")
	require.NoError(t, err)
	assert.Equal(t, []int64{3, 4}, route.AccountIDs)
	assert.Equal(t, 2, route.Summary.ReceivablesCount)
}

func TestALoginWithAnOddLifetimeIsRenewedOnTime(t *testing.T) {
	for _, expiresIn := range []string{`"3600"`, `3600.0`, `"3600.0"`, `3599.873`} {
		synctest.Test(t, func(t *testing.T) {
			c, mock := mocked(t, httpmock.NewStringResponder(404, ""))
			mock.RegisterResponder("POST", "/v1/auth/login", httpmock.NewStringResponder(200, `{"accessToken":"a.b.c","expiresIn":`+expiresIn+`}`))
			for _, step := range []struct {
				wait   time.Duration
				logins int
			}{{0, 1}, {50 * time.Minute, 1}, {10 * time.Minute, 2}} {
				time.Sleep(step.wait)
				require.NoError(t, second(c.Scopes(t.Context())), expiresIn)
				assert.Equal(t, step.logins, mock.GetTotalCallCount(), expiresIn)
			}
		})
	}
}

func TestTheCallersOwnJSONIsNeverRounded(t *testing.T) {
	var r maxpay.Receivable
	assert.ErrorIs(t, json.Unmarshal([]byte(`{"amount":7.407}`), &r), maxpay.ErrFractionOfCent)
	assert.Error(t, json.Unmarshal([]byte(`{"dueDate":"2026-05-30T00:00:00Z"}`), &r))
}

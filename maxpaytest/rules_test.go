package maxpaytest_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestTokens(t *testing.T) {
	a := open(t, maxpaytest.WithScopes("clients:read"), maxpaytest.WithTokenLifetime(time.Hour))
	a.expect("403 insufficient-scope", "POST /v1/clients", kioskBody)
	a.Advance(59 * time.Minute)
	a.get("/v1/clients")
	a.Advance(time.Minute)
	a.expect("401 token-expired", "GET /v1/clients", "")
	a.login().ExpireTokens()
	a.expect("401 token-expired", "GET /v1/clients", "")
	a.login().RotateCredentials()
	a.expect("401 invalid-token", "GET /v1/clients", "")
	a.expect("401 invalid-credentials", "POST /v1/auth/login", `{"clientId":"fake-client-1","clientSecret":"fake-secret-1"}`)
	a.token = ""
	a.expect("401 unauthorized", "GET /v1/clients", "")
	a.login().get("/v1/clients")
	assert.Equal(t, 4, a.Stats().Logins)
}

func TestCreditNotes(t *testing.T) {
	a := open(t).seeded()
	branch := a.SeedClient(maxpaytest.Client{BusinessName: "Sucursal", TaxID: "30712345671", BranchExternalCode: "S2"})
	other := a.SeedAccount(maxpaytest.Account{ClientID: branch.ID})
	for _, tt := range []struct {
		parent  maxpaytest.Receivable
		outcome string
	}{
		{maxpaytest.Receivable{AccountID: 3001}, "201"},
		{maxpaytest.Receivable{AccountID: 3001, Type: "DEBT", Status: "PAID"}, "201"},
		{maxpaytest.Receivable{AccountID: 3001, Status: "EXPIRED"}, "201"},
		{maxpaytest.Receivable{AccountID: 3001, Status: "SETTLED"}, "422 parent-receivable-not-modifiable"},
		{maxpaytest.Receivable{AccountID: 3001, Type: "RETENTION"}, "422 parent-receivable-invalid-type"},
		{maxpaytest.Receivable{AccountID: other.ID}, "422 parent-receivable-different-account"},
	} {
		tt.parent.Amount = 100_00
		a.expect(tt.outcome, "POST /v1/receivables", receivable("CREDIT_NOTE", fmt.Sprint(`"parentReceivableId":`, a.SeedReceivable(tt.parent).ID)))
	}
	a.expect("422 missing-parent-receivable", "POST /v1/receivables", receivable("CREDIT_NOTE", `"description":"x"`))
	assert.Equal(t, "-25.20", a.Accounts()[0].PendingAmount.String(), "the pending invoice and retention cancel out, leaving three notes")
}

func TestReceivableAttachesItsAssociate(t *testing.T) {
	a := open(t).seeded()
	a.expect("201", "POST /v1/associates", driverBody)
	a.expect("201", "POST /v1/associates", strings.Replace(driverBody, "2030", "2730", 1))
	a.expect("201", "POST /v1/receivables", with(debtBody, `"associateId":2001`))
	assert.EqualValues(t, 2001, a.Accounts()[0].AssociateID)
	a.expect("409 associate-mismatch", "POST /v1/receivables", with(debtBody, `"associateId":2002`))
}

func TestProvisioning(t *testing.T) {
	for name, outcome := range map[string]string{
		"plain": "201", "provisioning-409": "409 receivable-account-not-active", "provisioning-422": "422 receivable-account-not-active",
	} {
		a := behaving(t, name, maxpaytest.WithProvisioningDelay(time.Minute))
		a.expect("201", "POST /v1/clients", kioskBody)
		a.FailNextProvisioning()
		a.expect("201", "POST /v1/receivable-accounts", `{"clientId":1001}`)
		a.expect(outcome, "POST /v1/receivables", debtBody)
		a.Advance(time.Minute)
		assert.Equal(t, "DISABLED", a.Accounts()[0].Status)
		assert.Equal(t, "PROVISIONING", a.expect("200", "POST /v1/receivable-accounts/3001/activations", "").text("status"))
		a.Advance(time.Minute)
		assert.Len(t, a.get("/v1/receivable-accounts/3001").text("cvu"), 22)
		a.expect("201", "POST /v1/receivables", debtBody)
	}
}

func TestNightlyExpiry(t *testing.T) {
	a := open(t).seeded()
	for _, due := range []string{"2026-01-01", "2026-05-04", "2026-05-05", ""} {
		a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, DueDate: due})
	}
	a.Advance(11 * time.Hour)
	assert.Empty(t, a.get("/v1/receivables?status=EXPIRED").ids())
	a.Advance(2 * time.Hour)
	assert.Equal(t, []int64{100002, 100001}, a.login().get("/v1/receivables?status=EXPIRED").ids())
	assert.EqualValues(t, 2, a.Accounts()[0].PendingAmount)
}

func batchOf(items int) string {
	return `{"items":[` + strings.Repeat(debtBody+",", items-1) + debtBody + `]}`
}

func TestBatchesRunOneAfterAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := open(t, maxpaytest.WithBatchSpeed(1)).seeded()
		numbered := with(debtBody, `"legalNumber":"1"`)
		body := `{"items":[` + numbered + `,{"amount":1.001},` + numbered + `]}`
		first := a.do("POST /v1/receivables/batches", "k", body)
		assert.JSONEq(t, `{"batchId":4001,"status":"PROCESSING","totalItems":3}`, first.body)
		assert.Equal(t, "/v1/receivables/batches/4001", first.header.Get("Location"))
		assert.Equal(t, first, a.do("POST /v1/receivables/batches", "k", body))
		a.expect("202", "POST /v1/receivables/batches", batchOf(2))
		assert.Empty(t, a.Receivables())

		time.Sleep(2 * time.Second)
		assert.JSONEq(t, `{"batchId":4001,"status":"PROCESSING","totalItems":3,"successCount":1,"failureCount":1}`, a.get("/v1/batches/4001").body)
		a.Advance(time.Hour)
		var seconds []int
		for _, r := range a.Receivables() {
			seconds = append(seconds, int(r.CreationDate.Sub(noon).Seconds()))
		}
		assert.Equal(t, []int{1, 4, 5}, seconds)

		done := a.get("/v1/receivables/batches/4001")
		assert.Equal(t, "COMPLETED", done.text("status"))
		report := a.get(strings.TrimPrefix(done.text("reportUrl"), "http://127.0.0.1:0")).body
		assert.Regexp(t, `\n0,100001,success,,\n1,,error,validation,.*amount.*\n2,,error,duplicated-legal-number,`, report)
	})
}

func TestBatchAnswers(t *testing.T) {
	const missing = "404 resource-not-found"
	for _, tt := range []struct {
		behavior            string
		limit               int
		over                string
		atLocation, atOther string
		word                string
	}{
		{"plain", 500, "400 validation", "200", "200", "COMPLETED"},
		{"small-batches-400", 100, "400 validation", "200", "200", "COMPLETED"},
		{"small-batches-413", 100, "413 batch-too-large", "200", "200", "COMPLETED"},
		{"batch-unknown-word", 500, "400 validation", "200", "200", "WRAPPED_UP"},
		{"batch-not-at-location", 500, "400 validation", missing, "200", "COMPLETED"},
		{"batch-not-found", 500, "400 validation", missing, missing, "404"},
	} {
		a := behaving(t, tt.behavior).seeded()
		a.expect(tt.over, "POST /v1/receivables/batches", batchOf(tt.limit+1))
		a.expect("202", "POST /v1/receivables/batches", batchOf(tt.limit))
		a.expect(tt.atLocation, "GET /v1/receivables/batches/4001", "")
		assert.Equal(t, tt.word, a.expect(tt.atOther, "GET /v1/batches/4001", "").text("status"))
		assert.Len(t, a.Receivables(), tt.limit)
	}
	open(t, maxpaytest.WithBatchLimit(2)).expect("400 validation", "POST /v1/receivables/batches", batchOf(3))
	open(t, maxpaytest.WithoutBatches()).expect(missing, "POST /v1/receivables/batches", batchOf(1))
}

func TestTransfers(t *testing.T) {
	a := open(t, maxpaytest.WithBalance(25_00), maxpaytest.WithTransferDelay(time.Minute))
	sub := a.SeedSubAccount(0)
	const body = `{"type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":10,"currencyCode":"ARS","destination":{"alias":"molino.pagos"}}`
	internal := strings.Replace(body, "OUTGOING", "INTERNAL", 1)
	a.expect("400 validation", "POST /v1/transfers", internal)
	a.FailNextTransfer("Cuenta cerrada")
	for _, body := range []string{body, body, body, strings.Replace(internal, "molino.pagos", sub.Alias, 1), with(body, `"scheduledDate":"2026-05-05"`)} {
		a.expect("201", "POST /v1/transfers", body)
	}
	a.expect("200", "POST /v1/transfers/5002/cancellations", "")
	states := func() (all []string) {
		for _, transfer := range a.Transfers() {
			all = append(all, transfer.Status+":"+transfer.FailureReason)
		}
		return all
	}
	a.Advance(time.Minute)
	assert.Equal(t, []string{"FAILED:Cuenta cerrada", "CANCELLED:", "COMPLETED:", "COMPLETED:", "SCHEDULED:"}, states())
	a.Advance(12 * time.Hour)
	assert.Equal(t, "FAILED:Insufficient funds", states()[4])
	accounts := a.CurrentAccounts()
	assert.Equal(t, []maxpaytest.Cents{5_00, 10_00}, []maxpaytest.Cents{accounts[0].Balance, accounts[1].Balance})
}

func TestSeedingAndSnapshots(t *testing.T) {
	a := open(t).seeded()
	data := &maxpaytest.InvoiceData{AuthCode: "07"}
	a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, LegalNumber: "1", InvoiceData: data})
	data.AuthCode, a.Receivables()[0].InvoiceData.AuthCode = "changed", "changed"
	assert.Equal(t, "07", a.Receivables()[0].InvoiceData.AuthCode)

	assert.Panics(t, func() { a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, LegalNumber: "1"}) })
	assert.Panics(t, func() { a.SeedAccount(maxpaytest.Account{ClientID: 1001}) })
	assert.PanicsWithValue(t, "maxpaytest: cannot seed the client: The request is not valid. taxId must have 11 digits.",
		func() { a.SeedClient(maxpaytest.Client{BusinessName: "K"}) })
	_, err := a.Deposit(7, 1)
	require.EqualError(t, err, "maxpaytest: deposit to account 7: No such receivable account.")
	_, err = a.Settle(7)
	require.Error(t, err)
}

func TestControlRoutesMeetNoFaultOrLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := open(t, maxpaytest.WithLatency(time.Second), maxpaytest.WithRateLimit(0.001, 2)).seeded()
		a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 19_99})
		a.expect("204", "POST /_mock/faults", `{"path":"/v1/me","status":503}`)
		a.expect("503 injected-fault", "GET /v1/me", "")
		a.SetChaos(maxpaytest.Chaos{Rate: 1})
		a.token = ""
		assert.Contains(t, a.get("/_mock/ledger").body, `"receivables":[{"id":100001,"receivableAccountId":3001,"amount":19.99,`)
		assert.Equal(t, "2", a.get("/_mock/stats").text("requests"))
		assert.Equal(t, "2026-05-05T13:00:02-03:00", a.expect("200", "POST /_mock/clock", `{"advance":"25h"}`).text("now"))
		a.expect("204", "DELETE /_mock/faults", "")
		a.login()
	})
}

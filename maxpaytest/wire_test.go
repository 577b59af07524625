package maxpaytest_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// step is a request and its answer. In want, $now is the time and $dates the two usual timestamps.
type step struct{ line, body, outcome, want string }

func (a *api) play(steps ...step) {
	a.t.Helper()
	const now = `"2026-05-04T12:00:00-03:00"`
	expand := strings.NewReplacer("$dates", `"creationDate":`+now+`,"modificationDate":`+now, "$now", now)
	for _, s := range steps {
		if r := a.expect(s.outcome, s.line, s.body); s.want != "" {
			assert.JSONEq(a.t, expand.Replace(s.want), r.body, s.line)
		}
	}
}

func TestOwnersOnTheWire(t *testing.T) {
	const (
		kiosk = `{"id":1001,"businessName":"Kiosco Ñandú","taxId":"30712345671","documentType":"CUIT",
			"branchExternalCode":null,"branchDescription":null,"branchReferenceAddress":null}`
		account = `{"id":3001,"cvu":"0009999000000000030010","alias":"fake.cuenta.3001","currencyCode":"ARS",
			"status":"ACTIVE","stats":{"pendingAmount":0.00},$dates}`
	)
	driver := with(driverBody, `"id":2001,"status":"ACTIVE",$dates`)
	synctest.Test(t, func(t *testing.T) {
		open(t).play(
			step{"GET /v1/me", "", "200", `{"clientId":"fake-client-1"}`},
			step{"POST /v1/clients", kioskBody, "201", kiosk},
			step{"POST /v1/clients", with(kioskBody, `"email":"a@example.com"`), "200", kiosk},
			step{"POST /v1/clients", with(kioskBody, `"branchExternalCode":"S2"`), "201", ""},
			step{"PUT /v1/clients/1002", kioskBody, "422 client-already-exists", ""},
			step{"PUT /v1/clients/1002", strings.Replace(kioskBody, "30-", "33-", 1), "200", ""},
			step{"GET /v1/clients/1001", "", "200", kiosk},
			step{"GET /v1/clients?taxId=30712345671", "", "200", "[" + kiosk + "]"},
			step{"GET /v1/clients/2001", "", "404 resource-not-found", ""},
			step{"DELETE /v1/clients/1001", "", "404 resource-not-found", ""},

			step{"POST /v1/associates", driverBody, "201", driver},
			step{"POST /v1/associates", driverBody, "200", driver},
			step{"DELETE /v1/associates/2001", "", "204", ""},
			step{"GET /v1/associates/2001", "", "200", strings.Replace(driver, "ACTIVE", "DISABLED", 1)},
			step{"POST /v1/associates/2001/activations", "", "200", driver},
			step{"PUT /v1/associates/2001", with(driverBody, `"address":"Calle 1"`), "200", with(driver, `"address":"Calle 1"`)},
			step{"GET /v1/associates", "", "200", "[" + with(driver, `"address":"Calle 1"`) + "]"},

			step{"POST /v1/receivable-accounts", `{}`, "422 receivable-account-requires-owner", ""},
			step{"POST /v1/receivable-accounts", `{"clientId":7}`, "404 resource-not-found", ""},
			step{"POST /v1/receivable-accounts", `{"clientId":1001}`, "201", `{"id":3001,"cvu":null,"alias":null,
				"currencyCode":"ARS","status":"PROVISIONING","owner":{"type":"CLIENT","id":1001},$dates}`},
			step{"POST /v1/receivable-accounts", `{"clientId":1001,"currencyCode":"ARS"}`, "409 receivable-account-already-exists", ""},
			step{"GET /v1/clients/1001/receivable-accounts", "", "200", "[" + with(account, `"owner":{"type":"CLIENT","id":1001}`) + "]"},
			step{"GET /v1/receivable-accounts?clientTaxId=30-71234567-1&expand=owner", "", "200",
				"[" + with(account, `"owner":{"type":"CLIENT","id":1001,"displayName":"Kiosco Ñandú","taxId":"30712345671"}`) + "]"},
			step{"GET /v1/receivable-accounts?branchExternalCode=S2", "", "200", "[]"},
			step{"GET /v1/associates/2001/receivable-accounts", "", "200", "[]"},
			step{"PUT /v1/receivable-accounts/3001", `{"associateId":2001}`, "200", ""},
			step{"PUT /v1/receivable-accounts/3001", `{"associateId":2002}`, "422 receivable-account-owner-immutable", ""},
			step{"GET /v1/receivable-accounts/3001?expand=owner", "", "200", with(account, `"owner":{"type":"CLIENT_AND_ASSOCIATE",
				"clientId":1001,"associateId":2001,"client":{"displayName":"Kiosco Ñandú","taxId":"30712345671"},
				"associate":{"displayName":"Chofer Uno","taxId":"20301112223"}}`)},
			step{"PUT /v1/receivable-accounts/3001/status", `{"status":"DISABLED"}`, "200", ""},
			step{"GET /v1/receivable-accounts", "", "200", "[]"},
			step{"POST /v1/receivables", debtBody, "422 receivable-account-disabled", ""},
			step{"POST /v1/receivable-accounts/3001/activations", "", "200", ""},
			step{"GET /v1/receivable-accounts?status=DISABLED", "", "200", "[]"},
			step{"DELETE /v1/receivable-accounts/3001", "", "204", ""},
			step{"POST /v1/receivable-accounts/3001/operator-changes", `{"any":1}`, "202", `{"status":"PROCESSING"}`},
			step{"POST /v1/receivable-accounts/batches", `{"any":1}`, "202", `{"status":"PROCESSING"}`},
		)
	})
}

func TestReceivablesOnTheWire(t *testing.T) {
	body := receivable("INVOICE", `"legalNumber":"0001-00012345","externalId":"F-1","dueDate":"2026-05-30","invoiceData":{"authCode":"07"}`)
	invoice := with(body, `"id":100001,"status":"PENDING","clientId":1001,"receivableDate":"2026-05-04",
		"associateId":null,"parentReceivableId":null,"externalRoutingCode":null,"attachmentUri":null,$dates`)
	synctest.Test(t, func(t *testing.T) {
		a := open(t).seeded()
		r := a.expect("201", "POST /v1/receivables", body)
		assert.Contains(t, r.body, `"amount":8.40,`)
		assert.Equal(t, "/v1/receivables/100001", r.header.Get("Location"))
		assert.Equal(t, "Mon, 04 May 2026 15:00:00 GMT", r.header.Get("Date"))
		a.play(
			step{"GET /v1/receivables/100001", "", "200", invoice},
			step{"GET /v1/receivable-accounts/3001/receivables", "", "200", "[" + invoice + "]"},
			step{"POST /v1/receivables", body, "409 duplicated-legal-number", `{"status":409,"code":"duplicated-legal-number",
				"type":"https://api-docs.maxpay.com.ar/errors/duplicated-legal-number","title":"Conflict","instance":"/v1/receivables",
				"detail":"A receivable with this legalNumber already exists.","requestId":"req_5","existingResourceId":100001}`},
			step{"PUT /v1/receivables/100001", `{"description":"Mayo","other":1}`, "400 validation", ""},
			step{"PATCH /v1/receivables/100001/status", `{"status":"SETTLED"}`, "400 validation", ""},
			step{"PATCH /v1/receivables/100001/status", `{"status":"PAID"}`, "200", ""},
			step{"GET /v1/receivables?status=PENDING", "", "200", "[]"},
			step{"DELETE /v1/receivables/100001", "", "204", ""},
			step{"PATCH /v1/receivables/100001/status", `{"status":"PAID"}`, "422 receivable-not-modifiable", ""},
			step{"POST /v1/receivables", body, "409 duplicated-legal-number", ""},
		)
	})
}

func TestFundsOnTheWire(t *testing.T) {
	const (
		main = `{"id":501,"accountType":"MAIN","cvu":"0009999000000000005012","alias":"fake.empresa.501",
			"currencyCode":"ARS","status":"ACTIVE",$dates}`
		contactBody = `{"name":"Molino","taxId":"30700000008","alias":"molino.pagos"}`
		payment     = `{"type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":19.99,"currencyCode":"ARS","contactId":6001}`
		settlement  = `{"id":7001,"cycleDate":"2026-05-04","status":"SETTLED","settledAt":$now,"currencyCode":"ARS","itemsCount":2,
			"summary":{"receivablesSettled":{"count":2,"amount":91.60},"collectedAmount":90.00,"difference":-1.60,"netAmount":90.00,
			"byPaymentMethod":[{"method":"CVU","count":1,"amount":90.00}],"fees":[]},"source":{"receivableAccountId":3001},
			"destination":{"currentAccountId":501,"accountType":"MAIN"},"creationDate":$now}`
		sheet = `{"id":8001,"routeCode":"R/1","date":"2026-05-04","associateId":2001,"receivableAccountIds":[3001],"creationDate":$now,
			"summary":{"receivablesCount":2,"totalAmount":91.60,"byReceivableType":[
			{"type":"INVOICE","count":1,"amount":100.00},{"type":"CREDIT_NOTE","count":1,"amount":-8.40}]}}`
	)
	contact := with(contactBody, `"id":6001,"cbuCvu":"9990001800000000060013","entity":"Banco de Prueba",$dates`)
	transfer := with(payment, `"id":5001,"scheduledDate":null,"failureReason":null,"creationDate":$now,"destination":
		{"cbuCvu":"9990001800000000060013","alias":"molino.pagos","counterParty":{"name":"Molino","taxId":"30700000008"}}`)
	synctest.Test(t, func(t *testing.T) {
		a := open(t, maxpaytest.WithBalance(100_00)).seeded()
		a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 100_00, ExternalRoutingCode: "R/1"})
		a.play(
			step{"GET /v1/current-accounts?accountType=MAIN&ids=501,7", "", "200", "[" + main + "]"},
			step{"GET /v1/current-accounts/501", "", "200", main},
			step{"POST /v1/contacts", contactBody, "201", contact},
			step{"POST /v1/contacts", contactBody, "409 contact-already-exists", ""},
			step{"PUT /v1/contacts/6001", contactBody, "200", contact},
			step{"POST /v1/transfers", payment, "201", with(transfer, `"status":"PENDING","executionDate":null`)},
			step{"GET /v1/transfers/5001", "", "200", with(transfer, `"status":"COMPLETED","executionDate":$now`)},
			step{"POST /v1/transfers/5001/cancellations", "", "422 transfer-not-cancellable", ""},
			step{"GET /v1/current-accounts/501/balances", "", "200", `{"balance":80.01}`},
			step{"DELETE /v1/contacts/6001", "", "204", ""},
			step{"GET /v1/contacts/6001", "", "404 resource-not-found", ""},
			step{"GET /v1/contacts", "", "200", "[]"},

			step{"POST /v1/receivables", receivable("CREDIT_NOTE", `"parentReceivableId":100001,"externalRoutingCode":"R/1"`), "201", ""},
			step{"POST /v1/associates", driverBody, "201", ""},
			step{"POST /v1/route-settlements", `{"routeCode":"R/1"}`, "201", ""},
			step{"POST /v1/route-settlements", `{"routeCode":"R/1","date":"2026-05-04","associateId":2001}`, "200", sheet},
			step{"GET /v1/route-settlements/R%2F1", "", "200", sheet},
			step{"GET /v1/route-settlements", "", "200", "[" + sheet + "]"},
			step{"GET /v1/associates/2001/route-settlements", "", "200", "[" + sheet + "]"},

			step{"POST /_mock/deposits", `{"receivableAccountId":3001,"amount":90}`, "201", ""},
			step{"GET /v1/receivable-accounts/3001/movements?unsettledOnly=true", "", "200", `[{"id":50002,"receivableAccountId":3001,
				"amount":90.00,"currencyCode":"ARS","movementType":"CREDIT","operationType":"DEPOSIT","movementDate":$now,"balanceAfter":90.00,
				"detail":"Transferencia recibida","creationDate":$now,"linkedSettlementId":null,"linkedReceivableId":null,
				"originalMovementId":null,"rollbackMovementId":null,
				"counterParty":{"name":"Kiosco Sur","taxId":"30712345671","routingCode":"9990001800000000030010","routingType":"CBU"}}]`},
			step{"POST /_mock/settlements", `{"receivableAccountId":3001}`, "201", settlement},
			step{"GET /v1/receivable-accounts/3001/movements?unsettledOnly=true", "", "200", "[]"},
			step{"GET /v1/settlements/7001", "", "200", settlement},
			step{"GET /v1/settlements", "", "200", "[" + settlement + "]"},
			step{"GET /v1/receivable-accounts/3001/settlements?fromDate=2026-05-05", "", "200", "[]"},
			step{"GET /v1/settlements/7001/items", "", "200", `[{"receivableId":100002},{"receivableId":100001}]`},
			step{"GET /v1/current-accounts/501/balances", "", "200", `{"balance":170.01}`},
			step{"POST /v1/reports/movements", `{}`, "202", `{"status":"PROCESSING"}`},
			step{"POST /v1/reports/settlements", `{}`, "202", `{"status":"PROCESSING"}`},
		)
		assert.Equal(t, []int64{100002, 100001}, a.get("/v1/route-settlements/R%2F1/receivables").ids())
		assert.Equal(t, []int64{100002, 100001}, a.get("/v1/receivables?status=SETTLED").ids())
		assert.Equal(t, []int64{50004, 50001}, a.get("/v1/current-accounts/501/movements").ids())
	})
}

func TestInvalidRequestsNameTheMember(t *testing.T) {
	amount := func(text string) string { return strings.Replace(debtBody, "8.40", text, 1) }
	const transfer = `{"type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":1,"currencyCode":"ARS"}`
	a := open(t).seeded()
	for _, tt := range []struct{ line, body, name string }{
		{"POST /v1/receivables", with(debtBody, `"accountId":1`), "accountId"},
		{"POST /v1/receivables", with(debtBody, `"DueDate":"2026-05-30"`), "DueDate"},
		{"POST /v1/receivables", with(debtBody, `"invoiceData":{"cae":"1"}`), "invoiceData.cae"},
		{"POST /v1/receivables", with(debtBody, `"status":"PAID"`), "status"},
		{"POST /v1/receivables", with(debtBody, `"dueDate":"2026-02-30"`), "dueDate"},
		{"POST /v1/receivables", with(debtBody, `"issueDate":"2026-05-04T00:00:00Z"`), "issueDate"},
		{"POST /v1/receivables", with(debtBody, `"attachmentUri":"f.pdf"`), "attachmentUri"},
		{"POST /v1/receivables", with(debtBody, `"clientId":"1001"`), "clientId"},
		{"POST /v1/receivables", receivable("FACTURA", `"description":""`), "receivableType"},
		{"POST /v1/receivables", `{"receivableAccountId":3001,"amount":1,"receivableType":"DEBT"}`, "currencyCode"},
		{"POST /v1/receivables", amount("8.401"), "amount"},
		{"POST /v1/receivables", amount(`"8.40"`), "amount"},
		{"POST /v1/receivables", amount("0"), "amount"},
		{"POST /v1/receivables", amount("-1"), "amount"},
		{"POST /v1/receivables", amount("null"), "amount"},
		{"POST /v1/receivables", amount("1e999999999"), "amount"},
		{"POST /v1/receivables", amount("1e-2147483648"), "amount"},
		{"POST /v1/receivables", amount("10000000000000000"), "amount"},
		{"POST /v1/receivables", `{"amount":`, "body"},
		{"POST /v1/receivables", "", "body"},
		{"POST /v1/receivables/batches", `{"items":[]}`, "items"},
		{"POST /v1/clients", `{"businessName":"K","taxId":"3071234567","documentType":"CUIT"}`, "taxId"},
		{"POST /v1/clients", `{"businessName":"K","taxId":"30712345671"}`, "documentType"},
		{"POST /v1/associates", `{"type":"DRIVER"}`, "phone"},
		{"POST /v1/transfers", transfer, "destination.cbuCvu"},
		{"POST /v1/transfers", with(transfer, `"contactId":1,"destination":{"alias":"a.b.c"}`), "destination"},
		{"POST /v1/webhooks", `{"url":"http://erp.example/hook","events":["receivable.paid"]}`, "url"},
		{"POST /v1/webhooks", `{"url":"https://erp.example/hook"}`, "events"},
		{"GET /v1/receivables?count=201", "", "count"},
		{"GET /v1/receivables?page=0", "", "page"},
		{"GET /v1/receivables?status=OPEN", "", "status"},
		{"GET /v1/receivables?fromDate=04/05/2026", "", "fromDate"},
		{"POST /_mock/clock", `{"advance":"-1h"}`, "advance"},
		{"POST /_mock/faults", `{"kind":"explode"}`, "kind"},
		{"POST /_mock/deposits", `{"receivableAccountId":3001}`, "amount"},
	} {
		assert.Contains(t, a.expect("400 validation", tt.line, tt.body).body, `{"name":"`+tt.name+`"`, "%s %s", tt.line, tt.body)
	}
	assert.Empty(t, a.Receivables())
}

func TestAmountsAreExact(t *testing.T) {
	a := open(t).seeded()
	for sent, want := range map[string]string{
		"8.4": "8.40", "19.99": "19.99", "73674477.99": "73674477.99", "12500": "12500.00", "0.010": "0.01",
		"1e3": "1000.00", "9999999999999999.99": "9999999999999999.99",
	} {
		r := a.expect("201", "POST /v1/receivables", strings.Replace(debtBody, "8.40", sent, 1))
		assert.Contains(t, r.body, `"amount":`+want+",")
	}
}

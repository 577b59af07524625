package maxpay_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// The keys and bodies in this file are stored formats: servers and journals hold
// them from earlier releases. If one of these tests fails, change the code, not the test.

const (
	wireBranchBody = `{"externalId":"C-17","businessName":"Almacén Peña","taxId":"30998888887","documentType":"CUIT","email":"pagos@pena.example",` +
		`"branchExternalCode":"SUC-2","branchDescription":"Sur","branchReferenceAddress":"Mitre 100"}`
	wireAssociateBody = `{"type":"DRIVER","name":"Ana","lastName":"Muñoz","email":"ana@pena.example","taxId":"27234567891",` +
		`"documentNumber":"23456789","phone":"+5491155550000","address":"Mitre 200","parentAssociateId":200}`
	wireInvoiceBody = `{"receivableAccountId":301,"receivableType":"INVOICE","amount":45000.00,"currencyCode":"ARS","legalNumber":"0001-00012345"}`
	wireNoteBody    = `{"externalId":"77","receivableAccountId":301,"receivableType":"CREDIT_NOTE","amount":73674477.99,"currencyCode":"ARS",` +
		`"legalNumber":"0001-NC-00001","parentReceivableId":401,"clientId":101,"associateId":201,"description":"Devolución",` +
		`"externalRoutingCode":"R-7","issueDate":"2026-05-14","dueDate":"2026-05-30","receivableDate":"2026-05-15",` +
		`"attachmentUri":"https://erp.example/nc?n=1&f=pdf","invoiceData":` + wireInvoiceDataJSON + `}`
	wireTransferBody = `{"externalId":"OP-1","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":19.99,"currencyCode":"ARS","contactId":701}`
	wireContactBody  = `{"name":"Molino Norte","taxId":"30712345671","cbuCvu":"0110000000000000000017"}`
)

var (
	wireBranchParams = maxpay.ClientParams{
		ExternalID: "C-17", BusinessName: "Almacén Peña", TaxID: "30-99888888-7", DocumentType: maxpay.CUIT, Email: "pagos@pena.example",
		BranchExternalCode: "SUC-2", BranchDescription: "Sur", BranchReferenceAddress: "Mitre 100",
	}
	wireAssociateParams = maxpay.AssociateParams{
		ExternalID: "CH-4", Type: "DRIVER", Name: "Ana", LastName: "Muñoz", Email: "ana@pena.example", TaxID: "27 23456789 1",
		DocumentNumber: "23456789", Phone: "+5491155550000", Address: "Mitre 200", ParentID: 200,
	}
	wireInvoiceParams = maxpay.ReceivableParams{AccountID: 301, Type: maxpay.Invoice, Amount: wireAmount("45000"), LegalNumber: "0001-00012345"}
	wireNoteParams    = maxpay.ReceivableParams{
		ExternalID: "77", AccountID: 301, Type: maxpay.CreditNote, Amount: wireAmount("73674477.99"), Currency: "ARS", LegalNumber: "0001-NC-00001",
		ParentID: 401, ClientID: 101, AssociateID: 201, Description: "Devolución", ExternalRoutingCode: "R-7",
		IssueDate: wireDate("2026-05-14"), DueDate: wireDate("2026-05-30"), ReceivableDate: wireDate("2026-05-15"),
		AttachmentURI: "https://erp.example/nc?n=1&f=pdf", InvoiceData: wireInvoiceData,
	}
	wireTransferParams = maxpay.TransferParams{ExternalID: "OP-1", SourceAccountID: 501, Amount: wireAmount("19.99"), ContactID: 701}
	wireContactParams  = maxpay.ContactParams{Name: "Molino Norte", TaxID: "30712345671", CBUCVU: "0110000000000000000017"}
)

// wireCreate checks the key and the body of the create that takes params. key follows "erp-<company>-".
func wireCreate(t *testing.T, params any, key, body string, opts ...maxpay.CallOption) {
	t.Helper()
	tt := wireCase{endpoint: "POST", key: key, body: body, status: 201, reply: `{"id":1}`}
	if key != wireRandom {
		tt.key = "erp-distribuidora-demo-" + key
	}
	switch p := params.(type) {
	case maxpay.ClientParams:
		tt.path, tt.want = "/v1/clients", &maxpay.ClientRecord{ID: 1}
		tt.call = func(c *maxpay.Client) (any, error) { return c.Clients.Create(wireCtx, p, opts...) }
	case maxpay.AssociateParams:
		tt.path, tt.want = "/v1/associates", &maxpay.Associate{ID: 1}
		tt.call = func(c *maxpay.Client) (any, error) { return c.Associates.Create(wireCtx, p, opts...) }
	case maxpay.AccountParams:
		tt.path, tt.want = "/v1/receivable-accounts", &maxpay.Account{ID: 1}
		tt.call = func(c *maxpay.Client) (any, error) { return c.Accounts.Create(wireCtx, p, opts...) }
	case maxpay.ReceivableParams:
		tt.path, tt.want = "/v1/receivables", &maxpay.Receivable{ID: 1}
		tt.call = func(c *maxpay.Client) (any, error) { return c.Receivables.Create(wireCtx, p, opts...) }
	case maxpay.TransferParams:
		tt.path, tt.want = "/v1/transfers", &maxpay.Transfer{ID: 1}
		tt.call = func(c *maxpay.Client) (any, error) { return c.Transfers.Create(wireCtx, p, opts...) }
	case maxpay.ContactParams:
		tt.path, tt.want = "/v1/contacts", &maxpay.Contact{ID: 1}
		tt.call = func(c *maxpay.Client) (any, error) { return c.Contacts.Create(wireCtx, p, opts...) }
	case maxpay.RouteSettlementParams:
		tt.path, tt.want = "/v1/route-settlements", &maxpay.RouteSettlement{ID: 1, RouteCode: p.RouteCode, Date: p.Date, AssociateID: p.AssociateID}
		tt.reply = `{"id":1,` + body[1:]
		tt.sequence = []string{wireLogin, "GET /v1/route-settlements/" + p.RouteCode, "POST /v1/route-settlements"}
		tt.call = func(c *maxpay.Client) (any, error) { return c.RouteSettlements.Save(wireCtx, p, opts...) }
	}
	require.NotNil(t, tt.call, "no create takes %T", params)
	tt.run(t)
}

func TestWireGoldenCreates(t *testing.T) {
	filled := map[string]bool{}
	for name, tt := range map[string]struct {
		params    any
		key, body string
	}{
		"client, minimal": {
			maxpay.ClientParams{BusinessName: "Kiosco Sur", TaxID: "30998888887"}, "cli-~k=CUIT~k=30998888887",
			`{"businessName":"Kiosco Sur","taxId":"30998888887","documentType":"CUIT"}`,
		},
		"client, branch with no external id": {
			maxpay.ClientParams{BusinessName: "Kiosco Sur", TaxID: "20-12345678-6", DocumentType: maxpay.CUIL, BranchExternalCode: "Sur 2"},
			"cli-~k=CUIL~k=20123456786~k=Sur%202",
			`{"businessName":"Kiosco Sur","taxId":"20123456786","documentType":"CUIL","branchExternalCode":"Sur 2"}`,
		},
		"client, text that could be escaped": {
			maxpay.ClientParams{ExternalID: "Ñ ~5%/a", BusinessName: "<A> & \"B\"\\/\n\t\x01\u2028😀", TaxID: "30998888887"}, "cli-%C3%91%20%7E5%25/a",
			`{"externalId":"Ñ ~5%/a","businessName":"<A> & \"B\"\\/\n\t\u0001` + "\u2028" + `😀","taxId":"30998888887","documentType":"CUIT"}`,
		},
		"client, all fields": {wireBranchParams, "cli-C-17", wireBranchBody},
		"associate, minimal": {
			maxpay.AssociateParams{Type: "MEMBER", Name: "Ana", LastName: "Muñoz", TaxID: "27234567891", DocumentNumber: "23456789", Phone: "+5491155550000"},
			"aso-~k=27234567891",
			`{"type":"MEMBER","name":"Ana","lastName":"Muñoz","taxId":"27234567891","documentNumber":"23456789","phone":"+5491155550000"}`,
		},
		"associate, all fields":    {wireAssociateParams, "aso-CH-4", wireAssociateBody},
		"account, of a client":     {maxpay.AccountParams{ClientID: 7}, "rac-~k=ARS~k=7", `{"clientId":7,"currencyCode":"ARS"}`},
		"account, of an associate": {maxpay.AccountParams{AssociateID: 7}, "rac-~k=ARS~k=~k=7", `{"associateId":7,"currencyCode":"ARS"}`},
		"account, joint":           {maxpay.AccountParams{ClientID: 7, AssociateID: 8}, "rac-~k=ARS~k=7~k=8", `{"clientId":7,"associateId":8,"currencyCode":"ARS"}`},
		"account, all fields": {
			maxpay.AccountParams{ExternalID: "C-17", ClientID: 101, AssociateID: 201, Currency: "ARS", AliasTemplate: "pena.sur"}, "rac-C-17",
			`{"clientId":101,"associateId":201,"currencyCode":"ARS","aliasTemplate":"pena.sur"}`,
		},
		"receivable, minimal":    {wireInvoiceParams, "fac-~k=0001-00012345", wireInvoiceBody},
		"receivable, all fields": {wireNoteParams, "nc-77", wireNoteBody},
		"transfer, minimal":      {wireTransferParams, "trf-OP-1", wireTransferBody},
		"transfer, to an alias": {
			maxpay.TransferParams{ExternalID: "OP-3", SourceAccountID: 501, Amount: wireAmount("0.1"), Destination: maxpay.Destination{Alias: "molino.norte"}},
			"trf-OP-3",
			`{"externalId":"OP-3","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":0.10,"currencyCode":"ARS","destination":{"alias":"molino.norte"}}`,
		},
		"transfer, all fields": {
			maxpay.TransferParams{
				ExternalID: "OP-2", Type: maxpay.InternalTransfer, SourceAccountID: 501, Amount: wireAmount("150000"), Currency: "ARS",
				Destination: maxpay.Destination{CBUCVU: "0110000000000000000017", CounterParty: maxpay.Payee{Name: "Molino Norte", TaxID: "30712345671"}},
				Description: "Harina", ScheduledDate: wireDate("2026-05-16"),
			},
			"trf-OP-2",
			`{"externalId":"OP-2","type":"INTERNAL_TRANSFER","sourceAccountId":501,"amount":150000.00,"currencyCode":"ARS",` +
				`"destination":{"cbuCvu":"0110000000000000000017","counterParty":{"name":"Molino Norte","taxId":"30712345671"}},` +
				`"description":"Harina","scheduledDate":"2026-05-16"}`,
		},
		"contact, by CBU": {wireContactParams, wireRandom, wireContactBody},
		"contact, by alias": {
			maxpay.ContactParams{Name: "Molino Norte", TaxID: "30-71234567-1", Alias: "molino.norte"}, wireRandom,
			`{"name":"Molino Norte","taxId":"30712345671","alias":"molino.norte"}`,
		},
		"route, minimal": {maxpay.RouteSettlementParams{RouteCode: "R-7"}, wireRandom, `{"routeCode":"R-7"}`},
		"route, all fields": {
			maxpay.RouteSettlementParams{RouteCode: "R-7", Date: wireDate("2026-05-15"), AssociateID: 201}, wireRandom,
			`{"routeCode":"R-7","date":"2026-05-15","associateId":201}`,
		},
	} {
		t.Run(name, func(t *testing.T) { wireCreate(t, tt.params, tt.key, tt.body) })
		wireNoteFilled(filled, "", reflect.ValueOf(tt.params))
	}
	for path, ok := range filled {
		assert.True(t, ok, "no golden body has %s", path)
	}
}

func TestWireGoldenKeyOfEachReceivableType(t *testing.T) {
	for _, tt := range []struct {
		kind       maxpay.ReceivableType
		name, word string
	}{
		{maxpay.Invoice, "INVOICE", "fac"},
		{maxpay.Debt, "DEBT", "nd"},
		{maxpay.CreditNote, "CREDIT_NOTE", "nc"},
		{maxpay.MissingProduct, "MISSING_PRODUCT", "falt"},
		{maxpay.ReturnProduct, "RETURN_PRODUCT", "dev"},
		{maxpay.BrokenProduct, "BROKEN_PRODUCT", "rot"},
		{maxpay.Adjustment, "ADJUSTMENT", "aj"},
		{maxpay.Retention, "RETENTION", "ret"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := maxpay.ReceivableParams{ExternalID: "202605-00012345", AccountID: 301, Type: tt.kind, Amount: wireAmount("8.4")}
			body := `{"externalId":"202605-00012345","receivableAccountId":301,"receivableType":"` + tt.name + `","amount":8.40,"currencyCode":"ARS"`
			if tt.name != "INVOICE" && tt.name != "DEBT" {
				p.ParentID = 401
				body += `,"parentReceivableId":401`
			}
			wireCreate(t, p, tt.word+"-202605-00012345", body+"}")
		})
	}
}

func TestWireGoldenRevisedAndLongKeys(t *testing.T) {
	wireCreate(t, wireTransferParams, "trf-OP-1~r=2", wireTransferBody, maxpay.WithRevision(2))

	// The digest is Python's uuid.uuid5(uuid.UUID("6f0f4d5e-7b0a-5c61-9d3e-2a1c8e5b7f42"), "erp-distribuidora-demo-rac-" + "9"*300).
	wireCreate(t, maxpay.AccountParams{ExternalID: strings.Repeat("9", 300), ClientID: 7},
		"rac-"+strings.Repeat("9", 189)+"~h=d34c0367-eb7c-5947-a2a3-ee5e9e2975cd", `{"clientId":7,"currencyCode":"ARS"}`)
}

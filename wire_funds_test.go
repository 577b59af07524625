package maxpay_test

import (
	"encoding/json"

	maxpay "github.com/maxpaygo/maxpay-go"
)

var wireCurrentAccountCases = []wireCase{
	{
		endpoint: "GET /current-accounts", method: "CurrentAccounts.List",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.CurrentAccounts.List(wireCtx, maxpay.CurrentAccountFilter{Type: maxpay.MainAccount, Status: maxpay.AccountActive, IDs: []int64{501, 502}}))
		},
		path: "/v1/current-accounts", query: wirePage + "&accountType=MAIN&status=ACTIVE&ids=501%2C502",
		reply: "[" + wireCurrentAccountJSON + "]", want: []*maxpay.CurrentAccount{wireCurrentAccount},
	},
	{
		endpoint: "GET /current-accounts/{id}", method: "CurrentAccounts.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.CurrentAccounts.Get(wireCtx, 502) },
		path:  "/v1/current-accounts/502",
		reply: `{"id":502,"accountType":"SUB","status":"DISABLED","lastSettlementDate":null}`,
		want:  &maxpay.CurrentAccount{ID: 502, Type: maxpay.SubAccount, Status: maxpay.AccountDisabled},
	},
	{
		endpoint: "GET /current-accounts/{id}/balances", method: "CurrentAccounts.Balances",
		call:  func(c *maxpay.Client) (any, error) { return c.CurrentAccounts.Balances(wireCtx, 501) },
		path:  "/v1/current-accounts/501/balances",
		reply: wireRawReply, want: wireRaw,
	},
	{
		endpoint: "GET /current-accounts/{id}/movements", method: "CurrentAccounts.Movements",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.CurrentAccounts.Movements(wireCtx, 501)) },
		path: "/v1/current-accounts/501/movements", query: wirePage,
		reply: "[" + wireBareMovementJSON + "]", want: []*maxpay.Movement{wireBareMovement},
	},
}

var wireTransferCases = []wireCase{
	{
		endpoint: "POST /transfers", method: "Transfers.Create",
		call: func(c *maxpay.Client) (any, error) { return c.Transfers.Create(wireCtx, wireTransferParams) },
		path: "/v1/transfers", key: "erp-distribuidora-demo-trf-OP-1",
		body:   wireTransferBody,
		status: 201, reply: wireNewTransferJSON, want: wireNewTransfer,
	},
	{
		endpoint: "GET /transfers", method: "Transfers.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Transfers.List(wireCtx)) },
		path: "/v1/transfers", query: wirePage,
		reply: "[" + wireTransferJSON + "]", want: []*maxpay.Transfer{wireTransfer},
	},
	{
		endpoint: "GET /transfers/{id}", method: "Transfers.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Transfers.Get(wireCtx, 601) },
		path:  "/v1/transfers/601",
		reply: wireTransferJSON, want: wireTransfer,
	},
	{
		endpoint: "POST /transfers/{id}/cancellations", method: "Transfers.Cancel",
		call: func(c *maxpay.Client) (any, error) { return c.Transfers.Cancel(wireCtx, 601) },
		path: "/v1/transfers/601/cancellations", key: wireRandom,
		reply: wireTransferJSON, want: wireTransfer,
	},
}

var wireContactCases = []wireCase{
	{
		endpoint: "POST /contacts", method: "Contacts.Create",
		call: func(c *maxpay.Client) (any, error) {
			return c.Contacts.Create(wireCtx, maxpay.ContactParams{Name: "Molino Norte", TaxID: "30712345671", Alias: "molino.norte"})
		},
		path: "/v1/contacts", key: wireRandom,
		body:   `{"name":"Molino Norte","taxId":"30712345671","alias":"molino.norte"}`,
		status: 201, reply: wireContactJSON, want: wireContact,
	},
	{
		endpoint: "GET /contacts", method: "Contacts.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Contacts.List(wireCtx)) },
		path: "/v1/contacts", query: wirePage,
		reply: "[" + wireContactJSON + "]", want: []*maxpay.Contact{wireContact},
	},
	{
		endpoint: "GET /contacts/{id}", method: "Contacts.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Contacts.Get(wireCtx, 701) },
		path:  "/v1/contacts/701",
		reply: wireContactJSON, want: wireContact,
	},
	{
		endpoint: "PUT /contacts/{id}", method: "Contacts.Update",
		call: func(c *maxpay.Client) (any, error) { return c.Contacts.Update(wireCtx, 701, wireContactParams) },
		path: "/v1/contacts/701", key: wireRandom, before: `{"id":701,"cbuCvu":"0110000000000000000024","alias":"molino.viejo"}`,
		body:  `{"name":"Molino Norte","taxId":"30712345671","cbuCvu":"0110000000000000000017","alias":null}`,
		reply: wireContactJSON, want: wireContact,
	},
	{
		endpoint: "DELETE /contacts/{id}", method: "Contacts.Delete",
		call: func(c *maxpay.Client) (any, error) { return nil, c.Contacts.Delete(wireCtx, 701) },
		path: "/v1/contacts/701", key: wireRandom,
		status: 204,
	},
}

var wireSettlementCases = []wireCase{
	{
		endpoint: "GET /settlements", method: "Settlements.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Settlements.List(wireCtx)) },
		path: "/v1/settlements", query: wirePage,
		reply: "[" + wireSettlementJSON + "]", want: []*maxpay.Settlement{wireSettlement},
	},
	{
		endpoint: "GET /settlements/{id}", method: "Settlements.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Settlements.Get(wireCtx, 802) },
		path:  "/v1/settlements/802",
		reply: `{"id":802,"status":"SCHEDULED","settledAt":null,"summary":null}`,
		want:  &maxpay.Settlement{ID: 802, Status: maxpay.SettlementScheduled},
	},
	{
		endpoint: "GET /settlements/{id}/items", method: "Settlements.Items",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Settlements.Items(wireCtx, 801)) },
		path: "/v1/settlements/801/items", query: wirePage,
		reply: "[" + wireRawReply + "]", want: []json.RawMessage{wireRaw},
	},
	{
		endpoint: "POST /route-settlements", method: "RouteSettlements.Save",
		call: func(c *maxpay.Client) (any, error) {
			return c.RouteSettlements.Save(wireCtx, maxpay.RouteSettlementParams{RouteCode: "R 7/Ñ?", Date: wireDate("2026-05-15"), AssociateID: 201})
		},
		path: "/v1/route-settlements", key: wireRandom,
		sequence: []string{wireLogin, "GET /v1/route-settlements/R%207%2F%C3%91%3F", "POST /v1/route-settlements"},
		body:     `{"routeCode":"R 7/Ñ?","date":"2026-05-15","associateId":201}`,
		reply:    wireRouteJSON, want: wireRoute,
	},
	{
		endpoint: "GET /route-settlements", method: "RouteSettlements.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.RouteSettlements.List(wireCtx)) },
		path: "/v1/route-settlements", query: wirePage,
		reply: "[" + wireRouteJSON + "]", want: []*maxpay.RouteSettlement{wireRoute},
	},
	{
		endpoint: "GET /route-settlements/{routeCode}", method: "RouteSettlements.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.RouteSettlements.Get(wireCtx, "R 7/Ñ?") },
		path:  "/v1/route-settlements/R%207%2F%C3%91%3F",
		reply: wireRouteJSON, want: wireRoute,
	},
	{
		endpoint: "GET /route-settlements/{routeCode}/receivables", method: "RouteSettlements.Receivables",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.RouteSettlements.Receivables(wireCtx, "R 7/Ñ?"))
		},
		path: "/v1/route-settlements/R%207%2F%C3%91%3F/receivables", query: wirePage,
		reply: "[" + wireNoteJSON + "]", want: []*maxpay.Receivable{wireNote},
	},
	{
		endpoint: "POST /reports/movements", method: "Reports.Movements",
		call: func(c *maxpay.Client) (any, error) { return c.Reports.Movements(wireCtx, []byte(wireRawBody)) },
		path: "/v1/reports/movements", key: wireRandom,
		body:   wireRawBody,
		status: 202, reply: wireRawReply, want: wireRaw,
	},
	{
		endpoint: "POST /reports/settlements", method: "Reports.Settlements",
		call: func(c *maxpay.Client) (any, error) { return c.Reports.Settlements(wireCtx, []byte(wireRawBody)) },
		path: "/v1/reports/settlements", key: wireRandom,
		body:   wireRawBody,
		status: 202, reply: wireRawReply, want: wireRaw,
	},
}

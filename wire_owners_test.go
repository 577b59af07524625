package maxpay_test

import (
	"errors"

	maxpay "github.com/maxpaygo/maxpay-go"
)

var wireSessionCases = []wireCase{
	{
		endpoint: "POST /auth/login", method: "New",
		call: func(c *maxpay.Client) (any, error) {
			_, err := c.Me(wireCtx) // any call logs in, and this one then gets a 404
			var refusal *maxpay.APIError
			if errors.As(err, &refusal) {
				return refusal.Code, nil
			}
			return nil, err
		},
		path:     "/v1/auth/login",
		body:     `{"clientId":"key-1","clientSecret":"s3cret-of-key-1"}`,
		sequence: []string{wireLogin, "GET /v1/me"},
		want:     "resource-not-found",
	},
	{
		endpoint: "GET /me", method: "Me",
		call:  func(c *maxpay.Client) (any, error) { return c.Me(wireCtx) },
		path:  "/v1/me",
		reply: wireRawReply, want: wireRaw,
	},
}

var wireClientCases = []wireCase{
	{
		endpoint: "POST /clients", method: "Clients.Create",
		call: func(c *maxpay.Client) (any, error) { return c.Clients.Create(wireCtx, wireBranchParams) },
		path: "/v1/clients", key: "erp-distribuidora-demo-cli-C-17",
		body:   wireBranchBody,
		status: 201, reply: wireBranchJSON, want: wireBranch,
	},
	{
		endpoint: "GET /clients", method: "Clients.List",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.Clients.List(wireCtx, maxpay.ClientFilter{TaxID: "30-99888888-7"}))
		},
		path: "/v1/clients", query: wirePage + "&taxId=30998888887",
		reply: "[" + wireBranchJSON + "]", want: []*maxpay.ClientRecord{wireBranch},
	},
	{
		endpoint: "GET /clients", method: "Clients.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Clients.List(wireCtx, maxpay.ClientFilter{})) },
		path: "/v1/clients", query: wirePage,
		reply: "[" + `{"id":101,"branch":{"externalCode":"SUC-2"}}` + "]",
		want:  []*maxpay.ClientRecord{{ID: 101, BranchExternalCode: "SUC-2"}},
	},
	{
		endpoint: "GET /clients/{id}", method: "Clients.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Clients.Get(wireCtx, 102) },
		path:  "/v1/clients/102",
		reply: wireHeadOfficeJSON, want: wireHeadOffice,
	},
	{
		endpoint: "PUT /clients/{id}", method: "Clients.Update",
		call: func(c *maxpay.Client) (any, error) { return c.Clients.Update(wireCtx, 101, wireBranchParams) },
		path: "/v1/clients/101", key: wireRandom, before: `{"id":101,"businessName":"Peña"}`,
		body:  wireBranchBody,
		reply: wireBranchJSON, want: wireBranch,
	},
	{
		endpoint: "GET /clients/{id}/receivable-accounts", method: "Clients.Accounts",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Clients.Accounts(wireCtx, 101)) },
		path: "/v1/clients/101/receivable-accounts", query: wirePage,
		reply: "[" + wireAccountJSON + "]", want: []*maxpay.Account{wireAccount},
	},
}

var wireAssociateCases = []wireCase{
	{
		endpoint: "POST /associates", method: "Associates.Create",
		call: func(c *maxpay.Client) (any, error) { return c.Associates.Create(wireCtx, wireAssociateParams) },
		path: "/v1/associates", key: "erp-distribuidora-demo-aso-CH-4",
		body:   wireAssociateBody,
		status: 201, reply: wireAssociateJSON, want: wireAssociate,
	},
	{
		endpoint: "GET /associates", method: "Associates.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Associates.List(wireCtx)) },
		path: "/v1/associates", query: wirePage,
		reply: "[" + wireAssociateJSON + "]", want: []*maxpay.Associate{wireAssociate},
	},
	{
		endpoint: "GET /associates/{id}", method: "Associates.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Associates.Get(wireCtx, 202) },
		path:  "/v1/associates/202",
		reply: wireBareAssociateJSON, want: wireBareAssociate,
	},
	{
		endpoint: "PUT /associates/{id}", method: "Associates.Update",
		call: func(c *maxpay.Client) (any, error) { return c.Associates.Update(wireCtx, 201, wireAssociateParams) },
		path: "/v1/associates/201", key: wireRandom, before: `{"id":201,"name":"Anita"}`,
		body:  wireAssociateBody,
		reply: wireAssociateJSON, want: wireAssociate,
	},
	{
		endpoint: "DELETE /associates/{id}", method: "Associates.Disable",
		call: func(c *maxpay.Client) (any, error) { return nil, c.Associates.Disable(wireCtx, 201) },
		path: "/v1/associates/201", key: wireRandom,
		status: 204,
	},
	{
		endpoint: "POST /associates/{id}/activations", method: "Associates.Activate",
		call: func(c *maxpay.Client) (any, error) { return c.Associates.Activate(wireCtx, 201) },
		path: "/v1/associates/201/activations", key: wireRandom,
		reply: wireAssociateJSON, want: wireAssociate,
	},
	{
		endpoint: "GET /associates/{id}/receivable-accounts", method: "Associates.Accounts",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Associates.Accounts(wireCtx, 201)) },
		path: "/v1/associates/201/receivable-accounts", query: wirePage,
		reply: "[" + wireJointAccountJSON + "]", want: []*maxpay.Account{wireJointAccount},
	},
	{
		endpoint: "GET /associates/{id}/route-settlements", method: "Associates.RouteSettlements",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Associates.RouteSettlements(wireCtx, 201)) },
		path: "/v1/associates/201/route-settlements", query: wirePage,
		reply: "[" + wireRouteJSON + "]", want: []*maxpay.RouteSettlement{wireRoute},
	},
}

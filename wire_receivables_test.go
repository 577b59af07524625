package maxpay_test

import (
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
)

var wireAccountCases = []wireCase{
	{
		endpoint: "POST /receivable-accounts", method: "Accounts.Create",
		call: func(c *maxpay.Client) (any, error) {
			return c.Accounts.Create(wireCtx, maxpay.AccountParams{ExternalID: "C-17", ClientID: 101})
		},
		path: "/v1/receivable-accounts", key: "erp-distribuidora-demo-rac-C-17",
		body:   `{"clientId":101,"currencyCode":"ARS"}`,
		status: 201, reply: wireNewAccountJSON, want: wireNewAccount,
	},
	{
		endpoint: "GET /receivable-accounts", method: "Accounts.List",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.Accounts.List(wireCtx, maxpay.AccountFilter{
				ClientTaxID: "30998888887", BranchExternalCode: "SUC-2", Status: maxpay.AccountActive, ExpandOwner: true,
			}))
		},
		path: "/v1/receivable-accounts", query: wirePage + "&clientTaxId=30998888887&branchExternalCode=SUC-2&status=ACTIVE&expand=owner",
		reply: "[" + wireJointAccountJSON + "]", want: []*maxpay.Account{wireJointAccount},
	},
	{
		endpoint: "GET /receivable-accounts/{id}", method: "Accounts.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Accounts.Get(wireCtx, 301) },
		path:  "/v1/receivable-accounts/301",
		reply: wireNewAccountJSON, want: wireNewAccount,
	},
	{
		endpoint: "GET /receivable-accounts/{id}", method: "Accounts.GetWithOwner",
		call: func(c *maxpay.Client) (any, error) { return c.Accounts.GetWithOwner(wireCtx, 301) },
		path: "/v1/receivable-accounts/301", query: "expand=owner",
		reply: wireAccountJSON, want: wireAccount,
	},
	{
		endpoint: "PUT /receivable-accounts/{id}", method: "Accounts.AttachAssociate",
		call: func(c *maxpay.Client) (any, error) { return c.Accounts.AttachAssociate(wireCtx, 301, 201) },
		path: "/v1/receivable-accounts/301", key: wireRandom, before: wireAccountJSON,
		body:  `{"associateId":201}`,
		reply: wireJointAccountJSON, want: wireJointAccount,
	},
	{
		endpoint: "PUT /receivable-accounts/{id}/status", method: "Accounts.Disable",
		call: func(c *maxpay.Client) (any, error) { return c.Accounts.Disable(wireCtx, 301) },
		path: "/v1/receivable-accounts/301/status", key: wireRandom,
		body:  `{"status":"DISABLED"}`,
		reply: `{"id":301,"status":"DISABLED","owner":{"type":"ASSOCIATE","id":201}}`,
		want:  &maxpay.Account{ID: 301, Status: maxpay.AccountDisabled, Owner: maxpay.Owner{Type: maxpay.OwnerAssociate, ID: 201}},
	},
	{
		endpoint: "DELETE /receivable-accounts/{id}", method: "Accounts.Delete",
		call: func(c *maxpay.Client) (any, error) { return nil, c.Accounts.Delete(wireCtx, 301) },
		path: "/v1/receivable-accounts/301", key: wireRandom,
		status: 204,
	},
	{
		endpoint: "POST /receivable-accounts/{id}/activations", method: "Accounts.Activate",
		call: func(c *maxpay.Client) (any, error) { return c.Accounts.Activate(wireCtx, 301) },
		path: "/v1/receivable-accounts/301/activations", key: wireRandom,
		reply: wireAccountJSON, want: wireAccount,
	},
	{
		endpoint: "POST /receivable-accounts/{id}/operator-changes", method: "Accounts.ChangeOperator",
		call: func(c *maxpay.Client) (any, error) {
			return c.Accounts.ChangeOperator(wireCtx, 301, []byte(wireRawBody))
		},
		path: "/v1/receivable-accounts/301/operator-changes", key: wireRandom,
		body:  wireRawBody,
		reply: wireRawReply, want: wireRaw,
	},
	{
		endpoint: "POST /receivable-accounts/batches", method: "Accounts.SubmitBatch",
		call: func(c *maxpay.Client) (any, error) { return c.Accounts.SubmitBatch(wireCtx, []byte(wireRawBody)) },
		path: "/v1/receivable-accounts/batches", key: wireRandom,
		body:   wireRawBody,
		status: 202, reply: wireRawReply, want: wireRaw,
	},
	{
		endpoint: "GET /receivable-accounts/{id}/receivables", method: "Accounts.Receivables",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Accounts.Receivables(wireCtx, 301)) },
		path: "/v1/receivable-accounts/301/receivables", query: wirePage,
		reply: "[" + wireInvoiceJSON + "]", want: []*maxpay.Receivable{wireInvoice},
	},
	{
		endpoint: "GET /receivable-accounts/{id}/movements", method: "Accounts.Movements",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.Accounts.Movements(wireCtx, 301, maxpay.MovementFilter{
				FromDate: wireFrom, ToDate: wireTo, Type: maxpay.MovementCredit, Operation: maxpay.OperationDeposit,
				MinAmount: wireAmount("8.4"), MaxAmount: wireAmount("50000"), CounterPartyTaxID: "30998888887", LinkedReceivableID: 401, Sort: "-amount",
			}))
		},
		path: "/v1/receivable-accounts/301/movements", query: wirePage + "&fromDate=2026-05-01T00%3A00%3A00-03%3A00&toDate=2026-05-31T23%3A59%3A59-03%3A00" +
			"&movementType=CREDIT&operationType=DEPOSIT&minAmount=8.40&maxAmount=50000.00&counterPartyTaxId=30998888887&linkedReceivableId=401&sort=-amount",
		reply: "[" + wireMovementJSON + "]", want: []*maxpay.Movement{wireMovement},
	},
	{
		endpoint: "GET /receivable-accounts/{id}/movements", method: "Accounts.Movements",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.Accounts.Movements(wireCtx, 301, maxpay.MovementFilter{UnsettledOnly: true}))
		},
		path: "/v1/receivable-accounts/301/movements", query: wirePage + "&unsettledOnly=true",
		reply: "[" + wireBareMovementJSON + "]", want: []*maxpay.Movement{wireBareMovement},
	},
	{
		endpoint: "GET /receivable-accounts/{id}/settlements", method: "Accounts.Settlements",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Accounts.Settlements(wireCtx, 301, wireFrom)) },
		path: "/v1/receivable-accounts/301/settlements", query: wirePage + "&fromDate=2026-05-01T00%3A00%3A00-03%3A00",
		reply: "[" + wireSettlementJSON + "]", want: []*maxpay.Settlement{wireSettlement},
	},
}

var wireReceivableCases = []wireCase{
	{
		endpoint: "POST /receivables", method: "Receivables.Create",
		call: func(c *maxpay.Client) (any, error) { return c.Receivables.Create(wireCtx, wireNoteParams) },
		path: "/v1/receivables", key: "erp-distribuidora-demo-nc-77",
		body:   wireNoteBody,
		status: 201, reply: wireNoteJSON, want: wireNote,
	},
	{
		endpoint: "GET /receivables", method: "Receivables.List",
		call: func(c *maxpay.Client) (any, error) {
			return wireRows(c.Receivables.List(wireCtx, maxpay.ReceivableFilter{
				AccountID: 301, ClientID: 101, ParentID: 401, Status: maxpay.ReceivablePending, FromDate: wireFrom, ToDate: wireTo,
				FromIssueDate: wireDate("2026-05-02"), ToIssueDate: wireDate("2026-05-20"), FromDueDate: wireDate("2026-05-21"), ToDueDate: wireDate("2026-06-30"),
			}))
		},
		path: "/v1/receivables", query: wirePage + "&receivableAccountId=301&clientId=101&parentReceivableId=401&status=PENDING" +
			"&fromDate=2026-05-01T00%3A00%3A00-03%3A00&toDate=2026-05-31T23%3A59%3A59-03%3A00" +
			"&fromIssueDate=2026-05-02&toIssueDate=2026-05-20&fromDueDate=2026-05-21&toDueDate=2026-06-30",
		reply: "[" + wireNoteJSON + "]", want: []*maxpay.Receivable{wireNote},
	},
	{
		endpoint: "GET /receivables/{id}", method: "Receivables.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Receivables.Get(wireCtx, 9007199254740993) },
		path:  "/v1/receivables/9007199254740993",
		reply: `{"id":9007199254740993,"status":"A_NEW_STATUS"}`, want: &maxpay.Receivable{ID: 9007199254740993, Status: "A_NEW_STATUS"},
	},
	{
		endpoint: "PUT /receivables/{id}", method: "Receivables.Update",
		call: func(c *maxpay.Client) (any, error) {
			return c.Receivables.Update(wireCtx, 402, []byte(`{"dueDate":"2026-05-30"}`))
		},
		path: "/v1/receivables/402", key: wireRandom, before: strings.Replace(wireNoteJSON, "2026-05-30", "2026-05-20", 1),
		body:  wireNoteBody,
		reply: wireNoteJSON, want: wireNote,
	},
	{
		endpoint: "PATCH /receivables/{id}/status", method: "Receivables.SetStatus",
		call: func(c *maxpay.Client) (any, error) {
			return c.Receivables.SetStatus(wireCtx, 401, maxpay.ReceivablePaid)
		},
		path: "/v1/receivables/401/status", key: wireRandom,
		body:  `{"status":"PAID"}`,
		reply: wireInvoiceJSON, want: wireInvoice,
	},
	{
		endpoint: "DELETE /receivables/{id}", method: "Receivables.Disable",
		call: func(c *maxpay.Client) (any, error) { return nil, c.Receivables.Disable(wireCtx, 401) },
		path: "/v1/receivables/401", key: wireRandom,
		status: 204,
	},
	{
		endpoint: "POST /receivables/batches", method: "Receivables.SubmitBatch",
		call: func(c *maxpay.Client) (any, error) {
			return c.Receivables.SubmitBatch(wireCtx, []maxpay.ReceivableParams{wireInvoiceParams, wireNoteParams})
		},
		path: "/v1/receivables/batches", key: wireRandom,
		body:   `{"items":[` + wireInvoiceBody + "," + wireNoteBody + "]}",
		status: 202,
		reply:  `{"batchId":71,"status":"PROCESSING","totalItems":2}`,
		want:   &maxpay.Batch{ID: 71, Status: maxpay.BatchProcessing, TotalItems: 2},
	},
	{
		endpoint: "GET /receivables/batches/{id}", method: "Receivables.GetBatch",
		call:  func(c *maxpay.Client) (any, error) { return c.Receivables.GetBatch(wireCtx, 71) },
		path:  "/v1/receivables/batches/71",
		reply: `{"batchId":71,"totalItems":500,"successCount":498,"failureCount":2,"reportUrl":"https://files.example/71.csv?token=a"}`,
		want:  &maxpay.Batch{ID: 71, TotalItems: 500, SuccessCount: 498, FailureCount: 2, ReportURL: "https://files.example/71.csv?token=a"},
	},
	{
		endpoint: "GET /batches/{id}", method: "Receivables.GetBatch",
		call:     func(c *maxpay.Client) (any, error) { return c.Receivables.GetBatch(wireCtx, 71) },
		path:     "/v1/batches/71",
		sequence: []string{wireLogin, "GET /v1/receivables/batches/71", "GET /v1/batches/71"},
		reply:    `{"batchId":71,"status":"A_NEW_STATUS"}`, want: &maxpay.Batch{ID: 71, Status: "A_NEW_STATUS"},
	},
}

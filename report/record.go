package report

import (
	"bufio"
	"cmp"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

// record is a row, flattened.
type record struct {
	Line         int                   `json:"line,omitzero"`
	LegalNumber  string                `json:"legalNumber,omitzero"`
	ExternalID   string                `json:"externalId,omitzero"`
	Type         maxpay.ReceivableType `json:"receivableType,omitzero"`
	IssueDate    maxpay.Date           `json:"issueDate,omitzero"`
	DueDate      maxpay.Date           `json:"dueDate,omitzero"`
	TaxID        string                `json:"taxId,omitzero"`
	BusinessName string                `json:"businessName,omitzero"`
	Amount       maxpay.Amount         `json:"amount,omitzero"`
	Currency     string                `json:"currencyCode"`
	AuthCode     string                `json:"authCode,omitzero"`
	Outcome      bulk.Outcome          `json:"outcome"`
	ReasonCode   string                `json:"reasonCode,omitzero"`
	Reason       string                `json:"reason,omitzero"`
	Fix          string                `json:"fix,omitzero"`
	ReceivableID int64                 `json:"receivableId,omitzero"`
	AccountID    int64                 `json:"receivableAccountId,omitzero"`
	CVU          string                `json:"cvu,omitzero"`
	Alias        string                `json:"alias,omitzero"`
	DryRun       bool                  `json:"dryRun"`
}

func recordOf(u *bulk.Result, i int) record {
	row := &u.Rows[i]
	d := row.Document
	r := record{
		Line: d.Line, LegalNumber: d.LegalNumber, ExternalID: d.ExternalID, Type: d.Type,
		IssueDate: d.IssueDate, DueDate: d.DueDate, TaxID: d.TaxID, BusinessName: d.BusinessName,
		Amount: d.Amount, Currency: cmp.Or(d.Currency, "ARS"), AuthCode: d.AuthCode,
		Outcome: row.Outcome, ReceivableID: row.ReceivableID, DryRun: u.DryRun,
	}
	if reason := row.Reason; reason != nil {
		r.ReasonCode, r.Reason, r.Fix = reason.Code, reason.Text, reason.Fix
	}
	if account := row.Account; account != nil {
		r.AccountID, r.CVU, r.Alias = account.ID, account.CVU, account.Alias
	}
	return r
}

func writeJSONL(w io.Writer, u *bulk.Result) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	// Some readers end a line at U+2028, which EscapeForJS escapes.
	encoder := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	var r record
	for i := range u.Rows {
		r = recordOf(u, i)
		if err := json.MarshalEncode(encoder, &r); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

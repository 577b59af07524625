package bulk

import (
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// record is the part of a stored receivable that a job compares.
type record struct {
	id, accountID, parentID int64
	typ                     maxpay.ReceivableType
	status                  maxpay.ReceivableStatus
	amount                  maxpay.Amount
	currency                string
	legalNumber, externalID string
	issueDate, dueDate      maxpay.Date
	description             string
	authCode                string
	created                 time.Time
}

func newRecord(r *maxpay.Receivable) *record {
	return &record{
		id: r.ID, accountID: r.AccountID, parentID: r.ParentID, typ: r.Type, status: r.Status,
		amount: r.Amount, currency: r.Currency, legalNumber: r.LegalNumber, externalID: r.ExternalID,
		issueDate: r.IssueDate, dueDate: r.DueDate, description: r.Description,
		authCode: r.InvoiceData.AuthCode, created: r.CreationDate,
	}
}

func (r *record) disabled() bool { return r.status == maxpay.ReceivableDisabled }

func (r *record) identity() samedoc.Document {
	return samedoc.Document{
		AccountID: r.accountID, Type: string(r.typ), LegalNumber: r.legalNumber, ExternalID: r.externalID,
		Cents: r.amount.Abs().Cents(), IssueDate: r.issueDate.String(),
	}
}

// identity describes d as it would be on an account, which may be nil.
func (d *Document) identity(account *maxpay.Account) samedoc.Document {
	identity := samedoc.Document{
		Type: string(d.Type), LegalNumber: d.LegalNumber, ExternalID: d.ExternalID,
		Cents: d.Amount.Abs().Cents(), IssueDate: d.IssueDate.String(),
	}
	if account != nil {
		identity.AccountID = account.ID
	}
	return identity
}

// differences lists the fields on which r is not what p asks for. It is for a
// record that has been matched, so the spelling of the number does not count.
func (r *record) differences(p maxpay.ReceivableParams) []maxpay.Difference {
	p.LegalNumber = ""
	differences := p.Compare(&maxpay.Receivable{
		ID: r.id, AccountID: r.accountID, ParentID: r.parentID, Type: r.typ, Status: r.status,
		Amount: r.amount, Currency: r.currency, ExternalID: r.externalID,
	})
	doesNotExist := map[string]bool{"receivableAccountId": p.AccountID == 0, "parentReceivableId": p.ParentID == 0}
	for i, d := range differences {
		if doesNotExist[d.Field] {
			differences[i].Wanted = "-"
		}
	}
	return differences
}

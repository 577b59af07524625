package bulk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

func (r *record) isCollected() bool {
	return r.status == maxpay.ReceivablePaid || r.status == maxpay.ReceivableSettled
}

func (r *record) isFiscal() bool   { return r.authCode != "" || isFiscalNumber(r.legalNumber) }
func (d *Document) isFiscal() bool { return d.AuthCode != "" || isFiscalNumber(d.LegalNumber) }

func isFiscalNumber(legalNumber string) bool {
	_, isFiscal := docnum.Parse(legalNumber)
	return isFiscal
}

// hasAmount is false for an annulled or paid row whose total was zeroed, or left in another currency.
func (d *Document) hasAmount() bool { return !d.Amount.IsZero() && d.currency() == pesos }

// differencesFrom lists what an upload would call a conflict between the row and r, but for a note's parent.
func (st *step) differencesFrom(r *record) []maxpay.Difference {
	p := st.params()
	p.ParentID = r.parentID
	if account := cmp.Or(findAccount(st.buyer.accounts, r.accountID), st.buyer.account); account != nil {
		p.AccountID = account.ID
	}
	if !st.Document.hasAmount() {
		p.Amount = r.amount
	}
	return r.differences(p)
}

func withoutField(differences []maxpay.Difference, field string) []maxpay.Difference {
	return xslices.Filter(differences, func(d maxpay.Difference) bool { return d.Field != field })
}

// editFor returns the fields that d has, and on which r differs.
func editFor(d *Document, r *record, withAmount bool) maxpay.ReceivableEdit {
	var edit maxpay.ReceivableEdit
	if withAmount {
		edit.Amount = d.Amount.Abs()
	}
	if d.IssueDate != r.issueDate {
		edit.IssueDate = d.IssueDate
	}
	if d.DueDate != r.dueDate && !d.DueDateIsDefault {
		edit.DueDate = d.DueDate
	}
	if description := descriptionFor(d, r, withAmount); description != r.description {
		edit.Description = description
	}
	return edit
}

// withConversion matches a description as package erpfile writes it for an amount
// that it has put in pesos: "Flete (USD 100.00, tipo de cambio 1210)", or the part in brackets alone.
var withConversion = regexp.MustCompile(`(?s)^(?:(.*) \()?([A-Z0-9]{3} [\d.]+, tipo de cambio [\d.]+)\)?$`)

func splitConversion(description string) (text, conversion string) {
	if !strings.Contains(description, "tipo de cambio") {
		return description, ""
	}
	parts := withConversion.FindStringSubmatch(description)
	if parts == nil {
		return description, ""
	}
	return parts[1], parts[2]
}

// foreignAmountDifference compares an amount that was left in another currency with the one that r was converted from, if r shows it.
func foreignAmountDifference(d *Document, r *record) []maxpay.Difference {
	_, conversion := splitConversion(strings.TrimSpace(r.description))
	if conversion == "" || d.Amount.IsZero() || d.currency() == pesos {
		return nil
	}
	invoiced, _, _ := strings.Cut(conversion, ",")
	return diff.Field("amount", invoiced, d.Currency+" "+d.Amount.Abs().String())
}

// descriptionFor is the description that r should have. The text is the source's, if it has one.
// The words on a conversion are not the source's, and change only with the amount that they explain.
func descriptionFor(d *Document, r *record, withAmount bool) string {
	text, conversion := splitConversion(strings.TrimSpace(d.Description))
	storedText, storedConversion := splitConversion(strings.TrimSpace(r.description))
	text = cmp.Or(text, storedText)
	if !withAmount {
		conversion = storedConversion
	}
	switch {
	case text == storedText && conversion == storedConversion:
		return r.description
	case text == "" || conversion == "":
		return text + conversion
	}
	return text + " (" + conversion + ")"
}

// editedFields lists an edit's fields, with their old and new values.
func (r *record) editedFields(edit maxpay.ReceivableEdit) []maxpay.Difference {
	return slices.Concat(
		diff.IfGiven("amount", r.amount, edit.Amount),
		diff.IfGiven("issueDate", r.issueDate, edit.IssueDate),
		diff.IfGiven("dueDate", r.dueDate, edit.DueDate),
		diff.IfGiven("description", r.description, edit.Description),
	)
}

// edited returns a copy of r with an edit made.
func (r *record) edited(edit maxpay.ReceivableEdit) *record {
	after := *r
	after.amount = cmp.Or(edit.Amount, r.amount)
	after.issueDate = cmp.Or(edit.IssueDate, r.issueDate)
	after.dueDate = cmp.Or(edit.DueDate, r.dueDate)
	after.description = cmp.Or(edit.Description, r.description)
	return &after
}

package erpfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// readDocuments also returns the lines that turned out to be totals with no label.
func readDocuments(t *table.Table, opts Options) (documents []bulk.Document, totals []int, err error) {
	documents = make([]bulk.Document, 0, t.RowCount)
	currency := cmp.Or(table.ForeignCurrencyIn(t.Header.Name(fieldAmount)), table.Pesos)
	var total runningTotal
	doubts := doubtsOf(t.Header)
	vatRates := newVATRates(t.Header)
	exchangeRates := map[int]decimal.Decimal{}
	texts := sharedTexts{}
	err = t.Each(func(row table.Row) {
		if continuesDocument(row) {
			return
		}
		r := &rowReader{
			Row: row.WithMergedCells(), header: t.Header, doubts: doubts, convertCurrency: opts.ConvertCurrency,
			doc: &bulk.Document{Line: row.Line, Currency: currency},
		}
		r.read()
		if t.Header.IsLine() && total.isShownBy(r.Row, r.doc.Amount.Cents()) {
			totals = append(totals, row.Line)
			return
		}
		texts.detach(r.doc)
		total.add(r.doc)
		if vatRates != nil {
			vatRates.add(r)
		}
		if !r.exchangeRate.IsZero() {
			exchangeRates[len(documents)] = r.exchangeRate
		}
		documents = append(documents, *r.doc)
	})
	if vatRates != nil {
		vatRates.join(documents)
	}
	// After joining, so that a document is rounded once.
	for i, rate := range exchangeRates {
		convert(&documents[i], rate)
	}
	return documents, totals, err
}

// rowReader turns one row into a document.
type rowReader struct {
	table.Row
	header          *table.Header
	doubts          []doubt
	convertCurrency bool

	doc      *bulk.Document
	findings []finding
	// exchangeRate is set for a document that is to be converted.
	exchangeRate decimal.Decimal
}

// read fills the document.
func (r *rowReader) read() {
	doc := r.doc
	r.reportSpreadsheetErrors(sales.Fields...)
	number := r.readIdentity()
	r.readBuyer()
	r.readAmount()
	r.readExchangeRate()
	r.readStatus()
	doc.IssueDate, doc.DueDate = r.date(fieldIssueDate), r.date(fieldDueDate)
	if !table.IsSpreadsheetError(r.Text(fieldDescription)) {
		doc.Description = r.Text(fieldDescription)
	}
	r.readAuthCode()
	r.checkDoubts()
	r.checkMissingBuyer(number)

	switch {
	case r.Flaw != nil:
		// Its cells may be in the wrong columns, so nothing else said of them would hold.
		doc.Skip, doc.Note, doc.Reject = nil, nil, r.rejection()
	case doc.Skip == outcome.NoBuyer && r.reported(fieldAmount) && !table.HasDigit(r.Text(fieldAmount)):
		// With no amount either, this is no sale to a consumer but a line to look at.
		doc.Skip, doc.Reject = nil, r.rejection()
	case doc.Skip == nil:
		doc.Reject = r.rejection()
	case r.isClosed():
		// What remains leaves in doubt which document the row is, or that it is paid.
		r.findings = slices.DeleteFunc(r.findings, r.isHarmlessWhenClosed)
		doc.Reject = r.rejection()
	}
	doc.Annulled = doc.Skip == annulled
	doc.Paid = doc.Skip == paid
}

// isClosed reports whether the row is annulled or paid. An upload skips it, but a sync acts on it for good.
func (r *rowReader) isClosed() bool { return r.doc.Skip == annulled || r.doc.Skip == paid }

func (r *rowReader) isHarmlessWhenClosed(f finding) bool {
	switch f.field {
	case fieldCurrency, fieldExchangeRate, fieldIssueDate, fieldDueDate, fieldParent, fieldParentType, fieldParentPointOfSale:
		return true
	case fieldAmount:
		isUnreadable := f.value != "" && r.doc.Amount.IsZero()
		return r.doc.Skip == annulled || !isUnreadable
	}
	return r.doc.Skip == annulled && slices.Contains(statusFields, f.field)
}

func (r *rowReader) reportSpreadsheetErrors(fields ...*table.Field) {
	for _, f := range fields {
		if table.IsSpreadsheetError(r.Text(f)) && r.mustHaveValue(f) {
			r.report(f, noValue)
		}
	}
}

// mustHaveValue reports whether a spreadsheet's error in the field rejects the row.
func (r *rowReader) mustHaveValue(f *table.Field) bool {
	switch f {
	case fieldDescription, fieldAuthCode, fieldStatus, fieldPaymentStatus, fieldExchangeRate, fieldVATRate, fieldNet, fieldVAT, fieldEmail:
		return false
	case fieldBranchDescription, fieldBranchAddress:
		return r.Text(fieldBranch) != ""
	}
	return true
}

// report records the first problem of a cell.
func (r *rowReader) report(f *table.Field, p *outcome.Reason) {
	if p != nil && !r.reported(f) {
		r.findings = append(r.findings, finding{p, f, r.header.Name(f), r.Text(f)})
	}
}

// reportError records what package table found wrong with a cell, if anything.
func (r *rowReader) reportError(f *table.Field, err error) {
	if err != nil {
		r.report(f, cmp.Or(problems[err], noValue))
	}
}

func (r *rowReader) reported(f *table.Field) bool {
	return slices.ContainsFunc(r.findings, func(other finding) bool { return other.field == f })
}

func (r *rowReader) readAmount() {
	amount, err := r.Amount(fieldAmount)
	r.reportError(fieldAmount, err)
	r.doc.Amount = amount
	named := cmp.Or(table.ISOCurrency(r.Text(fieldCurrency)), r.Text(fieldCurrency))
	// "$" is written for dollars too, so any sign of another currency wins.
	for _, code := range []string{r.Cell(fieldAmount).Currency(), named} {
		if code != "" && code != table.Pesos {
			r.doc.Currency = code
		}
	}
}

func (r *rowReader) date(f *table.Field) maxpay.Date {
	day, err := r.Date(f)
	r.reportError(f, err)
	return day
}

func (r *rowReader) readAuthCode() {
	code := table.Ungroup(table.WithoutZeroDecimals(r.Text(fieldAuthCode)), "., ")
	switch {
	case strings.Trim(code, "0-") == "":
	case table.IsScientific(code), table.IsSpreadsheetError(code), table.WasRounded(code):
		r.doc.Note = inColumn(*mangledAuthCode, r.header.Name(fieldAuthCode), code)
	default:
		r.doc.AuthCode = code
	}
}

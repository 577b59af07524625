package erpfile

import (
	"cmp"
	"slices"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

// builder turns rows into documents. Every text that it keeps is a copy, so
// that the table can be freed.
type builder struct {
	*table
	style amountStyle
	order DateOrder
	// currency is that of a row which names none.
	currency string

	texts         map[string]string
	kinds         map[string]kind
	documentTypes map[string]string
	notes         map[string]*bulk.Reason

	// blanks has the skipped rows that say nothing of their buyer's document.
	blanks []blank
	above  buyerAbove

	*row
	doc      *bulk.Document
	findings []finding
}

func (f *File) addDocuments(t *table, style amountStyle) {
	b := builder{
		table: t, style: style, order: f.DateOrder, currency: cmp.Or(foreignCurrencyIn(t.head.name(fieldAmount)), pesos),
		texts: map[string]string{}, kinds: map[string]kind{}, documentTypes: map[string]string{}, notes: map[string]*bulk.Reason{},
	}
	f.Documents = make([]bulk.Document, 0, t.rows)
	var asWritten, signed int64
	for r := range t.drain() {
		f.Documents = append(f.Documents, bulk.Document{Line: r.line})
		last := len(f.Documents) - 1
		number := b.build(r, &f.Documents[last])
		cents := b.doc.Amount.Cents()
		if last > 0 && cents != 0 && (cents == asWritten || cents == signed) && f.HeaderLine > 0 && r.hasOnlyAmount() {
			f.Documents, f.NotRows = f.Documents[:last], append(f.NotRows, r.line)
			continue
		}
		b.watchBuyer(last, number)
		if asWritten += cents; b.doc.Type.Sign() < 0 {
			cents = -max(cents, -cents)
		}
		signed += cents
	}
	b.rejectBlanks(f.Documents)
	slices.Sort(f.NotRows)
}

func (b *builder) build(r *row, doc *bulk.Document) docnum.Number {
	b.row, b.doc, b.findings = r, doc, b.findings[:0]
	for f := range fieldCount {
		if b.mustHaveValue(f) && isSpreadsheetError(r.cell[f]) {
			b.report(f, noValue)
		}
	}
	number := b.readIdentity()
	b.readBuyer()
	b.readAmount()
	b.readStatus()
	doc.IssueDate, doc.DueDate = b.date(fieldIssueDate), b.date(fieldDueDate)
	if !isSpreadsheetError(r.cell[fieldDescription]) {
		doc.Description = b.intern(r.cell[fieldDescription])
	}
	b.readAuthCode()

	switch {
	case r.flaw != sound:
		// Its cells may be in the wrong columns, so nothing else said of them would hold.
		doc.Skip, doc.Note, doc.Reject = nil, nil, flaws[r.flaw].atLine(r.line)
	case doc.Skip == noBuyer && b.reported(fieldAmount) && !hasDigit(r.cell[fieldAmount]):
		// With no amount either, this is no sale to a consumer but a line to look at.
		doc.Skip, doc.Reject = nil, b.rejection()
	case doc.Skip == nil && len(b.findings) > 0:
		doc.Reject = b.rejection()
	}
	doc.Annulled = doc.Skip == annulled
	return number
}

// mustHaveValue reports whether a spreadsheet's error in the field rejects the row.
func (b *builder) mustHaveValue(f field) bool {
	switch f {
	case fieldDescription, fieldAuthCode, fieldStatus:
		return false
	case fieldBranchDescription, fieldBranchAddress:
		return b.cell[fieldBranch] != ""
	}
	return true
}

// report records the first problem of a cell.
func (b *builder) report(f field, p *problem) {
	if p != nil && !b.reported(f) {
		b.findings = append(b.findings, finding{p, f})
	}
}

func (b *builder) reported(f field) bool {
	return slices.ContainsFunc(b.findings, func(other finding) bool { return other.field == f })
}

// maxInterned keeps the map small in a file where no text repeats.
const maxInterned = 100_000

func (b *builder) intern(s string) string {
	if s == "" {
		return ""
	}
	kept, ok := b.texts[s]
	if !ok {
		if kept = strings.Clone(s); len(b.texts) < maxInterned {
			b.texts[kept] = kept
		}
	}
	return kept
}

func (b *builder) readAmount() {
	amount, beside, p := b.style.read(b.cell[fieldAmount], b.isNumeric(fieldAmount))
	b.report(fieldAmount, p)
	b.doc.Amount = amount
	named := isoCurrency(b.cell[fieldCurrency])
	if named == "" {
		named = b.intern(b.cell[fieldCurrency])
	}
	// "$" is written for dollars too, so any sign of another currency wins.
	b.doc.Currency = b.currency
	for _, code := range [...]string{beside, named} {
		if code != "" && code != pesos {
			b.doc.Currency = code
		}
	}
}

func (b *builder) date(f field) maxpay.Date {
	if strings.Trim(b.cell[f], "/- ") == "" { // An empty mask.
		return maxpay.Date{}
	}
	w, ok := b.serialDate(b.row, f)
	if !ok {
		w, ok = cutDate(b.cell[f])
	}
	day, exists := w.in(b.order)
	if !ok && leadingDigits(b.cell[f]) == 5 {
		b.report(f, dayCount)
	}
	if !ok || !exists {
		b.report(f, badDate)
		return maxpay.Date{}
	}
	return day
}

func (b *builder) readAuthCode() {
	code := withoutZeroDecimals(b.cell[fieldAuthCode])
	if strings.Trim(code, "0-") == "" {
		return
	}
	if isGrouped(code, '.') || isGrouped(code, ',') || isGrouped(code, ' ') {
		code = onlyDigits(code)
	}
	if !isScientific(code) && !isSpreadsheetError(code) && !wasRounded(code) {
		b.doc.AuthCode = strings.Clone(code)
		return
	}
	if b.doc.Note = b.notes[code]; b.doc.Note == nil {
		b.doc.Note = mangledAuthCode.inColumn(b.head.name(fieldAuthCode), code)
		b.notes[b.intern(code)] = b.doc.Note
	}
}

// wasRounded reports whether a long number has only the six digits that Excel's
// 7,43666E+13 keeps, as it does after being saved in that form and opened again.
func wasRounded(digits string) bool {
	return len(digits) >= cuitDigits && len(strings.TrimRight(digits, "0")) <= 6
}

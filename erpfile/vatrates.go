package erpfile

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// rateRow is what a row says of one VAT rate of its document. Amounts are in centavos.
type rateRow struct {
	// rate is the text of a percentage, or empty on a row of exempt amounts.
	rate  string
	total int64
	// taxed is the net amount plus its VAT, and other is the rest: exempt amounts and perceptions.
	taxed, other int64
	// balance may be the row's or the whole document's.
	balance      int64
	exchangeRate string
}

// rounding is the centavos by which a row's parts may miss its total.
const rounding = 2

func near(a, b int64, rows int) bool { return max(a-b, b-a) <= int64(rounding*rows) }

func (r rateRow) hasOwnTotal() bool {
	return near(r.total, r.taxed, 1) || near(r.total, r.taxed+r.other, 1)
}

// vatRates joins the rows of a document that has one for each VAT rate.
type vatRates struct {
	otherColumns []int
	// rows has an entry for each document, and groups their indexes by identity.
	rows   []rateRow
	groups map[rateKey][]int
	above  rowAbove
}

// rowAbove is what tells whether a row with half an identity belongs with the one before it.
type rowAbove struct {
	key    rateKey
	number string
}

type rateKey struct {
	number, series string
	kind           maxpay.ReceivableType
}

// newVATRates returns nil for a file whose columns cannot show a rate.
func newVATRates(h *table.Header) *vatRates {
	if !h.Has(fieldVATRate) && (!h.Has(fieldNet) || !h.Has(fieldVAT)) {
		return nil
	}
	v := &vatRates{groups: map[rateKey][]int{}}
	for i, name := range h.Names {
		words := headerWords(name)
		isPart := isTaxAmount(words) || table.HasAny(words, nets+" exento exentas exentos percepcion percepciones percep perc iibb tributos internos")
		if isPart && !h.Feeds(i) {
			v.otherColumns = append(v.otherColumns, i)
		}
	}
	return v
}

func (v *vatRates) add(r *rowReader) {
	cents := func(cell table.Cell) int64 {
		number, _ := r.Number(cell) // What is no figure adds nothing, so the parts miss the total.
		return number.Shift(2).Round(0).IntPart()
	}
	net, vat := cents(r.Cell(fieldNet)), cents(r.Cell(fieldVAT))
	row := rateRow{total: r.doc.Amount.Cents(), taxed: net + vat, exchangeRate: r.exchangeRate.String()}
	row.balance = abs(cents(r.Cell(fieldBalance)))
	for _, column := range v.otherColumns {
		row.other += cents(r.At(column))
	}
	// Some programs give a credit note's sign to its total alone, or to its parts alone.
	if r.doc.Type.Sign() < 0 {
		row.total, row.taxed, row.other = abs(row.total), abs(row.taxed), abs(row.other)
	}
	row.rate = rateOf(r, net, vat)

	v.rows = append(v.rows, row)
	v.group(r)
}

// group puts the last row with the others of its document. Rows with half an
// identity join too, so that the rest is not taken for the whole.
func (v *vatRates) group(r *rowReader) {
	doc, index := r.doc, len(v.rows)-1
	key := rateKey{cmp.Or(doc.LegalNumber, doc.ExternalID), doc.Series, doc.Type}
	number := r.Text(fieldNumber)
	isRuledOut := doc.Skip != nil && doc.Skip != paid && doc.Skip != annulled && doc.Skip != draft
	sharesNumber := number != "" && number == v.above.number
	switch {
	case isRuledOut && (doc.BusinessName != "" || r.Text(fieldTaxID) != ""):
		// With no letter, a consumer's invoice may have the number of a company's.
		key, number = rateKey{}, ""
	case key.number == "" && doc.BusinessName == "" && doc.IssueDate.IsZero() && v.rows[index].rate != "":
		key = v.above.key // A report may print a document's number once, and leave its other rates bare.
	case sharesNumber && key.kind == "":
		key = v.above.key
	case sharesNumber && v.above.key.kind == "" && v.above.key != key:
		v.groups[key] = append(v.groups[key], index-1)
	}
	if key.number != "" {
		v.groups[key] = append(v.groups[key], index)
	}
	v.above = rowAbove{key, number}
}

func abs(n int64) int64 { return max(n, -n) }

// legalRates are Argentina's, in thousandths.
var legalRates = []int64{0, 25, 50, 105, 210, 270}

// rateOf reads a row's rate or, with no such column, finds the legal one that its amounts show.
func rateOf(r *rowReader, net, vat int64) string {
	if r.header.Has(fieldVATRate) {
		if rate, err := r.Number(r.Cell(fieldVATRate)); err == nil {
			return rate.String()
		}
		return r.Text(fieldVATRate)
	}
	for _, rate := range legalRates {
		if net != 0 && near(net*rate/1000, vat, 1) {
			return decimal.New(rate, -1).String()
		}
	}
	return ""
}

// join gives each document's first row the whole amount, and skips its other rows.
// Rows that all have one rate are left as they are: they repeat the document.
func (v *vatRates) join(documents []bulk.Document) {
	for _, group := range v.groups {
		first := &documents[group[0]]
		hasOtherRate := slices.ContainsFunc(group, func(i int) bool { return v.rows[i].rate != v.rows[group[0]].rate })
		isWanted := slices.ContainsFunc(group, func(i int) bool { return documents[i].Skip == nil || documents[i].Paid })
		if !hasOtherRate || (!isWanted && !first.Annulled) {
			continue
		}
		amount, ok := v.wholeAmount(documents, group)
		if !ok {
			if isWanted { // An annulled document may have had its figures emptied.
				rejectRates(documents, group)
			}
			continue
		}
		first.Amount = amount
		if v.isPartlyPaid(group, amount) && first.Skip == nil {
			first.Reject = atLine(*partlyPaidRates, first.Line)
		}
		for _, i := range group[1:] {
			d := &documents[i]
			first.Reject = cmp.Or(first.Reject, d.Reject)
			d.Amount, d.Skip = maxpay.Amount{}, partOf(first.Line)
			d.Paid, d.Annulled = false, false
		}
	}
}

// wholeAmount returns the amount of a group's document, if its rows agree and show it.
func (v *vatRates) wholeAmount(documents []bulk.Document, group []int) (amount maxpay.Amount, ok bool) {
	first := &documents[group[0]]
	total, ok := v.total(group)
	differs := func(i int) bool {
		return !sameDocument(first, &documents[i]) || v.rows[i].exchangeRate != v.rows[group[0]].exchangeRate
	}
	if !ok || slices.ContainsFunc(group, differs) || hasBothSigns(documents, group) {
		return maxpay.Amount{}, false
	}
	if first.Type.Sign() < 0 && first.Amount.Sign() < 0 {
		total = total.Neg()
	}
	amount, err := maxpay.AmountFromDecimal(total)
	return amount, err == nil
}

// isPartlyPaid reports whether a balance is more than its own row, and less than the whole document.
func (v *vatRates) isPartlyPaid(group []int, whole maxpay.Amount) bool {
	return slices.ContainsFunc(group, func(i int) bool {
		row := v.rows[i]
		return row.balance > abs(row.total) && row.balance < whole.Abs().Cents()
	})
}

// hasBothSigns reports whether a credit note has a row that takes away from the others.
// Its rows are added up without their signs, so that one would be added too.
func hasBothSigns(documents []bulk.Document, group []int) bool {
	hasSign := func(sign int) bool {
		return slices.ContainsFunc(group, func(i int) bool { return documents[i].Amount.Sign() == sign })
	}
	return documents[group[0]].Type.Sign() < 0 && hasSign(1) && hasSign(-1)
}

// total returns a document's amount, if its rows show it in exactly one way.
func (v *vatRates) total(group []int) (total decimal.Decimal, ok bool) {
	var taxed, other, most int64
	first := v.rows[group[0]]
	seen, rates := map[rateRow]int{}, map[string]bool{}
	eachHasOwn, allEqual := true, true
	for _, i := range group {
		row := v.rows[i]
		seen[row]++
		if seen[row] > 1 {
			continue
		}
		eachHasOwn = eachHasOwn && row.hasOwnTotal() && !rates[row.rate]
		allEqual = allEqual && row.total == first.total
		rates[row.rate] = true
		total = total.Add(decimal.New(row.total, -2))
		taxed, other, most = taxed+row.taxed, other+row.other, max(most, row.other)
	}
	// A perception may stand on one row, be split among them, or be repeated with the total.
	isWhole := func(rest int64) bool { return near(first.total, taxed+rest, len(seen)) }
	repeatsWhole := allEqual && (isWhole(0) || isWhole(other) || isWhole(most))
	if repeatsWhole {
		return decimal.New(first.total, -2), !eachHasOwn
	}
	// Two exports that overlap repeat every row. One row repeated alone may be a second item at the same price.
	isEven := !slices.ContainsFunc(group, func(i int) bool { return seen[v.rows[i]] != seen[first] })
	return total, eachHasOwn && isEven
}

func sameDocument(a, b *bulk.Document) bool {
	isRejected := a.Skip == nil && (a.Reject != nil || b.Reject != nil)
	return !isRejected && a.Skip == b.Skip && a.TaxID == b.TaxID && a.AccountID == b.AccountID &&
		a.BranchCode == b.BranchCode && a.Currency == b.Currency && a.IssueDate == b.IssueDate && a.DueDate == b.DueDate &&
		a.ParentLegalNumber == b.ParentLegalNumber && a.ExternalID == b.ExternalID && a.CustomerCode == b.CustomerCode
}

// rejectRates rejects all of a document's rows, since any one alone would be a part of its debt.
func rejectRates(documents []bulk.Document, group []int) {
	for _, i := range group {
		d := &documents[i]
		d.Skip, d.Paid, d.Annulled = nil, false, false
		d.Reject = cmp.Or(d.Reject, atLine(*unclearRates, d.Line))
	}
}

package bulk_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

func TestRowsThatNeedNoServer(t *testing.T) {
	plain := invoice("FA-0004-00000011", "10")
	own := &bulk.Reason{Code: "own"}
	for want, change := range map[string]func(*bulk.Document){
		"notAttempted":              func(*bulk.Document) {},
		"notAttempted own":          func(d *bulk.Document) { d.Note = own },
		"skipped own":               func(d *bulk.Document) { d.Skip, d.Reject = own, new(bulk.Reason) },
		"rejected own":              func(d *bulk.Document) { d.Reject, d.Amount = own, maxpay.Amount{} },
		"skipped before-since":      func(d *bulk.Document) { d.IssueDate = today.AddDays(-1) },
		"skipped zero-total":        func(d *bulk.Document) { d.Amount = maxpay.Amount{} },
		"skipped no-buyer":          func(d *bulk.Document) { d.TaxID = "" },
		"rejected unknown-type":     func(d *bulk.Document) { d.Type = "" },
		"rejected foreign-currency": func(d *bulk.Document) { d.Currency = "USD" },
		"rejected negative-amount":  func(d *bulk.Document) { d.Amount = maxpay.MustParseAmount("-1") },
		"rejected no-identity":      func(d *bulk.Document) { d.LegalNumber = " " },
		"rejected bad-tax-id":       func(d *bulk.Document) { d.TaxID = "123" },
		"rejected no-parent":        func(d *bulk.Document) { d.Type = maxpay.CreditNote },
	} {
		assert.Equal(t, []string{want}, outcomes(bulk.Check([]bulk.Document{with(plain, change)}, bulk.Options{Since: today})))
	}
}

func TestRepeats(t *testing.T) {
	const ready, repeated, differing = "notAttempted", "skipped repeated", "rejected repeated-differently"
	a := invoice("FA-0004-00000011", "10")
	for name, tc := range map[string]struct {
		docs []bulk.Document
		want []string
	}{
		"identical":            {[]bulk.Document{a, a, a}, []string{ready, repeated, repeated}},
		"one differs":          {[]bulk.Document{a, a, invoice(a.LegalNumber, "11")}, []string{differing, differing, differing}},
		"another buyer":        {[]bulk.Document{a, with(a, func(d *bulk.Document) { d.TaxID = club })}, []string{differing, differing}},
		"another spelling":     {[]bulk.Document{a, invoice("A0000400000011", "10"), invoice("4-11", "10")}, []string{ready, repeated, repeated}},
		"one number, 3 series": {[]bulk.Document{a, invoice("FB-0004-00000011", "10"), note("NCA-0004-00000011", "10", "4-11")}, []string{ready, ready, ready}},
		"one spelling, 2 types": {
			[]bulk.Document{invoice("4-11", "10"), note("4-11", "10", "4-1")}, []string{differing, differing}},
		"a delivery note with that number": {
			[]bulk.Document{with(a, func(d *bulk.Document) { d.Type = "" }), a}, []string{"rejected unknown-type", ready}},
		"a bare number and two letters": {
			[]bulk.Document{invoice("4-11", "10"), a, invoice("FB-0004-00000011", "10")}, []string{differing, differing, differing}},
		"one id, two series": {
			[]bulk.Document{invoice("77", "10"), with(invoice("77", "10"), func(d *bulk.Document) { d.Series = "B" })}, []string{differing, differing}},
		"by its id, and by its number": {[]bulk.Document{
			with(a, func(d *bulk.Document) { d.ExternalID = "77" }), with(a, func(d *bulk.Document) { d.ExternalID, d.LegalNumber = "77", "" })},
			[]string{differing, differing}},
		"a copy is unreadable": {
			[]bulk.Document{a, with(a, func(d *bulk.Document) { d.Reject = &bulk.Reason{Code: "own"} })}, []string{differing, "rejected own"}},
	} {
		assert.Equal(t, tc.want, outcomes(bulk.Check(tc.docs, bulk.Options{})), name)
	}
}

func TestLegalNumberFromAnExternalIDIsAStoredFormat(t *testing.T) {
	for typ, want := range map[maxpay.ReceivableType]string{maxpay.Invoice: "77", maxpay.CreditNote: "NC-77", maxpay.Debt: "ND-77", maxpay.Retention: "RETENTION-77"} {
		docs := []bulk.Document{with(invoice("", "10"), func(d *bulk.Document) { d.Type, d.ExternalID = typ, "77" })}
		before := slices.Clone(docs)
		assert.Equal(t, want, bulk.Check(docs, bulk.Options{}).Rows[0].Document.LegalNumber)
		assert.Equal(t, before, docs)
	}
}

func TestTotalsGiveNotesTheirSign(t *testing.T) {
	totals := bulk.Check([]bulk.Document{invoice("1-1", "8.40"), invoice("1-2", "19.99"), note("NC-1-1", "-5", ""), note("NC-1-2", "0.01", "")}, bulk.Options{}).Totals()
	var got []string
	for _, total := range totals {
		got = append(got, string(total.Type)+" "+string(total.Outcome)+" "+total.Amount.StringFixed(2))
	}
	assert.Equal(t, []string{"CREDIT_NOTE rejected -5.01", "INVOICE notAttempted 28.39"}, got)
}

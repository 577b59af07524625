package samedoc_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

func invoice(legalNumber, externalID string) samedoc.Document {
	return samedoc.Document{AccountID: 1, Type: "INVOICE", LegalNumber: legalNumber, ExternalID: externalID, Cents: 100, IssueDate: "2026-05-04"}
}

func TestCompare(t *testing.T) {
	const lettered, letterless = "FA-0001-00012345", "0001-00012345"
	otherAmount, otherDate, undated, debt := invoice(letterless, ""), invoice(letterless, ""), invoice(letterless, ""), invoice(letterless, "7")
	otherAmount.Cents = 101
	otherDate.IssueDate = "2026-06-04"
	undated.IssueDate = ""
	debt.Type = "DEBT"
	note, uploadedNote := invoice("", "7"), invoice("NC-7", "")
	note.Type, uploadedNote.Type = "CREDIT_NOTE", "CREDIT_NOTE"

	for name, tc := range map[string]struct {
		wanted, stored        samedoc.Document
		sameBuyer, otherBuyer samedoc.Likeness
	}{
		"one spelling":                      {invoice(lettered, "7"), invoice(lettered, "8"), samedoc.Exact, samedoc.Exact},
		"one spelling and another type":     {invoice(letterless, ""), debt, samedoc.NumberTaken, samedoc.NumberTaken},
		"one spelling with no letter":       {invoice(letterless, ""), invoice(letterless, ""), samedoc.Exact, samedoc.NumberTaken},
		"the same, with one id":             {invoice(letterless, "7"), invoice(letterless, "7"), samedoc.Exact, samedoc.Exact},
		"two spellings with the letter":     {invoice(lettered, ""), invoice("A000100012345", ""), samedoc.SameNumber, samedoc.SameNumber},
		"two spellings with none":           {invoice("1-12345", ""), invoice(letterless, ""), samedoc.SameNumber, samedoc.Different},
		"a letter on one side":              {invoice(letterless, "7"), invoice(lettered, ""), samedoc.SameSerial, samedoc.Different},
		"a letter on one side, and no date": {invoice(lettered, ""), undated, samedoc.SameSerial, samedoc.Different},
		"no letter and another amount":      {invoice(lettered, ""), otherAmount, samedoc.OtherAmount, samedoc.Different},
		"no letter and another date":        {invoice("FB-0001-00012345", ""), otherDate, samedoc.UnclearSeries, samedoc.Different},
		"two letters":                       {invoice("FB-0001-00012345", ""), invoice(lettered, ""), samedoc.Different, samedoc.Different},
		"FC may be any factura":             {invoice(lettered, ""), invoice("FC-0001-00012345", ""), samedoc.UnclearSeries, samedoc.Different},
		"A may be a MiPyME invoice":         {invoice("FCEA-0001-00012345", ""), invoice("A 1-12345", ""), samedoc.UnclearSeries, samedoc.Different},
		"our own FA is not":                 {invoice("FCEA-0001-00012345", ""), invoice(lettered, ""), samedoc.Different, samedoc.Different},
		"one id":                            {invoice("", "7"), invoice("", "7"), samedoc.SameID, samedoc.SameID},
		"one id of two types":               {invoice("", "7"), debt, samedoc.Different, samedoc.Different},
		"an id that gained a number":        {invoice(lettered, "7"), invoice("7", "7"), samedoc.SameID, samedoc.SameID},
		"an id and two numbers":             {invoice(lettered, "7"), invoice("FA-0001-00000001", "7"), samedoc.SharedID, samedoc.SharedID},
		"an upload's id, dropped":           {note, uploadedNote, samedoc.SameID, samedoc.SameID},
		"the same, with a number since":     {invoice(lettered, "7"), invoice("7", ""), samedoc.SameID, samedoc.Different},
		"a number that is another's id":     {invoice("", "7"), invoice("7", "8"), samedoc.Different, samedoc.Different},
		"ids that look like one number":     {invoice("", "2026-7"), invoice("", "2026-07"), samedoc.Different, samedoc.Different},
		"a fiscal number used as the id":    {invoice("", letterless), invoice(lettered, ""), samedoc.SameSerial, samedoc.Different},
		"a record with no name":             {invoice(lettered, "7"), invoice("", ""), samedoc.Unnamed, samedoc.Unnamed},
		"the same, for a row with no id":    {invoice(lettered, ""), invoice("", ""), samedoc.Different, samedoc.Different},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, tc.sameBuyer, samedoc.Compare(tc.wanted, tc.stored, true))
			assert.Equal(t, tc.otherBuyer, samedoc.Compare(tc.wanted, tc.stored, false))
		})
	}
}

func TestAnIndexMissesNoRecordThatIsAlike(t *testing.T) {
	var docs []samedoc.Document
	for _, typ := range []string{"INVOICE", "CREDIT_NOTE"} {
		for _, number := range []string{"", "7", "NC-7", "1-7", "0001-00000007", "FA-0001-00000007", "FC-0001-00000007", "NCA-0001-00000007"} {
			for _, id := range []string{"", " ", "7", " 7", "1-7", "8"} {
				d := invoice(number, id)
				d.Type = typ
				docs = append(docs, d)
			}
		}
	}
	for _, wanted := range docs {
		searched := samedoc.SearchKeys(wanted)
		for _, stored := range docs {
			if samedoc.Compare(wanted, stored, true) > samedoc.SharedID {
				var index samedoc.Index
				index.Add(stored, 0)
				assert.NotEmpty(t, index.Search(wanted), "%+v misses %+v", wanted, stored)
			}
			if samedoc.Compare(wanted, stored, true) != samedoc.Different {
				found := slices.ContainsFunc(samedoc.StoredKeys(stored), func(k samedoc.Key) bool { return slices.Contains(searched, k) })
				assert.True(t, found, "%+v misses %+v", wanted, stored)
			}
		}
	}
}

func TestAnIndexLeavesOutWhatOnlySharesAnID(t *testing.T) {
	var index samedoc.Index
	index.Add(invoice("FA-0001-00000001", "7"), 0)
	index.Add(invoice("", "7"), 1)
	assert.Equal(t, []int{1}, index.Search(invoice("FA-0001-00000002", "7")))
	assert.Equal(t, []int{0, 1}, index.Search(invoice("", "7")))
}

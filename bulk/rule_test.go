package bulk_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var latest = bulk.Options{CreditNoteParent: bulk.LatestInvoice}

func issued(daysFromToday int, d bulk.Document) bulk.Document {
	d.IssueDate = today.AddDays(daysFromToday)
	return d
}

func annul(d bulk.Document) bulk.Document {
	d.Skip, d.Annulled = &bulk.Reason{Code: "annulled"}, true
	return d
}

func TestWhichInvoiceARuleChooses(t *testing.T) {
	const none = "rejected no-parent"
	for name, tc := range map[string]struct {
		invoices, notes []string // amounts; the invoices are 1-1, 1-2 and so on, a day apart
		latest, oldest  []string
	}{
		"the same amount":          {[]string{"9", "5", "9"}, []string{"5"}, []string{"1-2"}, []string{"1-2"}},
		"each of that amount once": {[]string{"5", "9", "5"}, []string{"5", "5", "5"}, []string{"1-3", "1-1", "1-2"}, []string{"1-1", "1-3", "1-2"}},
		"kept for a later note":    {[]string{"5", "9", "6"}, []string{"1", "5", "6"}, []string{"1-2", "1-1", "1-3"}, []string{"1-2", "1-1", "1-3"}},
		"the largest":              {[]string{"4", "6", "5", "6", "3"}, []string{"7"}, []string{"1-4"}, []string{"1-2"}},
		"while the debt lasts":     {[]string{"6", "5"}, []string{"7", "4", "2"}, []string{"1-1", "1-2", none}, []string{"1-1", "1-2", none}},
		"all of the debt":          {[]string{"6", "5"}, []string{"11"}, []string{"1-1"}, []string{"1-1"}},
		"a centavo more":           {[]string{"6", "5"}, []string{"11.01"}, []string{none}, []string{none}},
	} {
		for rule, want := range map[bulk.ParentRule][]string{bulk.LatestInvoice: tc.latest, bulk.OldestInvoice: tc.oldest} {
			t.Run(fmt.Sprint(name, ", ", rule), func(t *testing.T) {
				inBubble(t, func(w world) {
					var docs []bulk.Document
					for i, amount := range tc.notes {
						docs = append(docs, note(fmt.Sprint("NC-1-", i+1), amount, ""))
					}
					for i, amount := range tc.invoices {
						docs = append(docs, issued(i-9, invoice(fmt.Sprint("1-", i+1), amount)))
					}
					for range 2 {
						for i, row := range w.upload(bulk.Options{CreditNoteParent: rule}, docs...).Rows[:len(want)] {
							assert.Equal(w, want[i], w.parentOf(row))
						}
					}
				})
			})
		}
	}
}

func TestARuleChoosesNoAnnulledInvoice(t *testing.T) {
	cancelled := issued(-5, invoice("FA-0001-00000002", "5"))
	for name, tc := range map[string]struct {
		status string
		rows   []bulk.Document
		since  maxpay.Date
	}{
		"disabled":                  {status: "DISABLED"},
		"annulled in the file":      {rows: []bulk.Document{annul(cancelled)}},
		"annulled before the dates": {rows: []bulk.Document{annul(cancelled)}, since: today},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				account := w.account(kiosk, "")
				w.stored(account, "1-1", 9_00, 0)
				w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: account, LegalNumber: "A 1-2", Amount: 5_00, Status: tc.status})
				docs := append([]bulk.Document{note("NC-1-1", "5", ""), note("NC-1-2", "4.01", "")}, tc.rows...)
				rows := w.upload(bulk.Options{CreditNoteParent: bulk.LatestInvoice, Since: tc.since}, docs...).Rows
				assert.Equal(w, []string{"1-1", "rejected no-parent"}, []string{w.parentOf(rows[0]), w.parentOf(rows[1])})
			})
		})
	}
}

func TestEveryRunNamesTheChosenInvoice(t *testing.T) {
	onEveryServer(t, func(w world) {
		w.fake.SeedReceivable(maxpaytest.Receivable{
			AccountID: w.account(kiosk, ""), LegalNumber: "1-1", Amount: 9_00,
			IssueDate: today.AddDays(-40).String(), CreationDate: w.fake.Now().Add(-40 * day),
		})
		for run, dryRun := range []bool{true, false, false, true} {
			if run == 2 { // the rule would choose this one, but the note is stored
				w.upload(latest, invoice("1-2", "5"))
			}
			reason := w.upload(bulk.Options{CreditNoteParent: bulk.LatestInvoice, DryRun: dryRun}, note("NC-1-1", "5", "")).Rows[0].Reason
			assert.Equal(w, &bulk.Reason{
				Code: "parent-chosen", Text: `it names no invoice, and goes under "1-1"`, SpanishText: `no indica su factura, y se aplica a "1-1"`,
			}, reason)
		}
	})
}

func TestNotesAboveTheirInvoiceAreStored(t *testing.T) {
	for name, tc := range map[string]struct {
		opts               bulk.Options
		parent, code, text string
		owed               maxpaytest.Cents
	}{
		"note-above-its-invoice.csv": {bulk.Options{}, "FA-0004-00000013", "above-parent", "it exceeds its invoice, which is for 1000.00", -5000_00},
		"note-above-each-invoice.csv": {latest, "FA-0002-00000012", "parent-chosen",
			`it names no invoice, and goes under "FA-0002-00000012"; it exceeds its invoice, which is for 1000.00`, 500_00},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := erpfile.Open("testdata/"+name, erpfile.Options{})
			require.NoError(t, err)
			inBubble(t, func(w world) {
				for _, want := range []bulk.Outcome{bulk.Created, bulk.Unchanged} {
					result := w.upload(tc.opts, file.Documents...)
					require.Equal(w, len(file.Documents), result.Count(want))
					last := result.Rows[len(result.Rows)-1]
					assert.Equal(w, []string{tc.parent, tc.code, tc.text}, []string{w.parentOf(last), last.Reason.Code, last.Reason.Text})
					assert.Contains(w, last.Reason.SpanishText, "supera el importe de su factura, que es de 1000.00")
				}
				var owed maxpaytest.Cents
				for _, r := range w.fake.Receivables() {
					owed += r.Amount * maxpaytest.Cents(maxpay.ReceivableType(r.Type).Sign())
				}
				assert.Equal(w, tc.owed, owed)
			})
		})
	}
}

func TestARepeatNotesEachDateThatDiffers(t *testing.T) {
	const otherDue, otherIssue = `the stored due date is "2000-01-31", not "2000-02-01"`, `the stored issue date is "2000-01-01", not "1999-12-31"`
	inBubble(t, func(w world) {
		dated := func(issue, due int) bulk.Document {
			return with(issued(issue, invoice("1-1", "1")), func(d *bulk.Document) { d.DueDate = today.AddDays(due) })
		}
		w.expect([]string{"created"}, dated(0, 30))
		assert.Equal(w, otherIssue, w.expect([]string{"unchanged other-issue-date"}, dated(-1, 30)).Rows[0].Reason.Text)

		both := dated(-1, 31)
		both.Note = &bulk.Reason{Code: "own", Text: "the source's note", SpanishText: "la nota del archivo"}
		reason := w.expect([]string{"unchanged other-due-date"}, both).Rows[0].Reason
		assert.Equal(w, otherDue+"; "+otherIssue+"; the source's note", reason.Text)
		assert.Contains(w, reason.SpanishText, `; la fecha de emisión registrada es "2000-01-01", no "1999-12-31"; la nota del archivo`)
	})
}

func TestInvisibleCharactersInACUITAreIgnored(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(kiosk, "")
		for i, written := range []string{"\u200b30712345671", "\ufeff30-71234567-1\u200e", "30\u00ad71234567\x001", "\u202a30712345671\u202c"} {
			found, err := w.fake.Client().Accounts.FindByTaxID(w.Context(), written)
			require.NoError(w, err)
			assert.Len(w, found, 1)
			doc := with(invoice(fmt.Sprint("1-", i+1), "1"), func(d *bulk.Document) { d.TaxID = written })
			assert.Equal(w, account, w.expect([]string{"created"}, doc).Rows[0].Account.ID)
		}
	})
}

// BenchmarkRule plans as many notes as invoices on one account. No invoice is as large as a note, which is the longest search.
func BenchmarkRule(b *testing.B) {
	for _, n := range []int{10_000, 40_000, 160_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			docs := invoices(n, 1)
			for i := range n {
				docs = append(docs, with(note(fmt.Sprintf("NCA-0001-%08d", i+1), fmt.Sprint(n+2), ""), func(d *bulk.Document) { d.TaxID = taxID(0) }))
			}
			client, _ := maxpaytest.Start(b)
			for b.Loop() {
				result, err := bulk.Upload(b.Context(), client, docs, bulk.Options{CreditNoteParent: bulk.LatestInvoice, DryRun: true})
				require.NoError(b, err)
				require.Greater(b, result.Count(bulk.Created), n)
			}
		})
	}
}

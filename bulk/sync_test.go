package bulk_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

type docs = []bulk.Document

func asAnnulled(d bulk.Document) bulk.Document {
	d.Skip, d.Annulled, d.Paid = &bulk.Reason{Code: "annulled"}, true, false
	return d
}

func asPaid(d bulk.Document) bulk.Document {
	d.Skip, d.Paid = &bulk.Reason{Code: "paid"}, true
	return d
}

func dueIn(days int, d bulk.Document) bulk.Document {
	d.DueDate = today.AddDays(days)
	return d
}

func issuedOn(days int, d bulk.Document) bulk.Document {
	d.IssueDate = today.AddDays(days)
	return d
}

func described(text string, d bulk.Document) bulk.Document {
	d.Description = text
	return d
}

func inSeries(d bulk.Document) bulk.Document {
	d.Series = "A-0002"
	return d
}

func costing(amount string, d bulk.Document) bulk.Document {
	d.Amount = maxpay.MustParseAmount(amount)
	return d
}

func (w world) sync(opts bulk.SyncOptions, rows ...bulk.Document) *bulk.SyncResult {
	w.Helper()
	result, err := bulk.Sync(w.Context(), w.fake.Client(), rows, opts)
	require.NoError(w, err)
	return result
}

// syncAround is sync, with something else happening between its plan and its first change.
func (w world) syncAround(meanwhile func(), rows ...bulk.Document) *bulk.SyncResult {
	var once sync.Once
	var opts bulk.SyncOptions
	opts.Progress = func(p bulk.Progress) {
		if p.Stage == bulk.Changing {
			once.Do(meanwhile)
		}
	}
	return w.sync(opts, rows...)
}

// seed stores documents as the kiosk's. A status may follow a number, as in "P-1 PAID".
func (w world) seed(age time.Duration, rows ...bulk.Document) (accountID int64) {
	accountID = w.account(kiosk, "")
	ids := map[string]int64{}
	for _, d := range rows {
		number, status, _ := strings.Cut(d.LegalNumber, " ")
		ids[number] = w.fake.SeedReceivable(maxpaytest.Receivable{
			AccountID: accountID, LegalNumber: number, Status: status, Type: string(d.Type), Amount: maxpaytest.Cents(d.Amount.Cents()),
			ParentID: ids[d.ParentLegalNumber], IssueDate: d.IssueDate.String(), DueDate: d.DueDate.String(), Description: d.Description,
			CreationDate: w.fake.Now().Add(-age),
		}).ID
	}
	return accountID
}

// books describes the numbered records. It shows an issue date only if that is not today.
func (w world) books() (lines []string) {
	for _, r := range w.fake.Receivables() {
		if r.LegalNumber != "" {
			issued := strings.TrimPrefix(r.IssueDate, today.String())
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(r.LegalNumber, r.Status, r.Amount, issued, r.DueDate, r.Description)), " "))
		}
	}
	return lines
}

func in(status string, d bulk.Document) bulk.Document {
	d.LegalNumber += " " + status
	return d
}

type syncCase struct {
	stored, file docs
	// want has each row's outcome and reason code, and books the ledger afterwards. With no books, nothing may be written.
	want, books []string
}

func syncCases() map[string]syncCase {
	type list = []string
	fiscal, order, letterless := invoice("FA-0001-00000001", "100"), invoice("P-1", "100"), invoice("0001-00000001", "100")
	credit := note("N-1", "10", "P-1")
	debit := with(note("D-1", "10", "P-1"), func(d *bulk.Document) { d.Type = maxpay.Debt })
	unused := with(credit, func(d *bulk.Document) { d.Outstanding = true })
	badCredit := with(credit, func(d *bulk.Document) { d.Reject = &bulk.Reason{Code: "bad-date"} })
	draftCredit := with(credit, func(d *bulk.Document) { d.Skip = &bulk.Reason{Code: "draft"} })
	bothPaid, noteOpen := list{"P-1 PAID 100.00", "N-1 PAID 10.00"}, list{"P-1 PAID 100.00", "N-1 PENDING 10.00"}
	laterInSeries := issuedOn(3, inSeries(order))
	inDollars := with(costing("0.08", order), func(d *bulk.Document) { d.Currency = "USD" })
	const conversion = "USD 0.08, tipo de cambio 1250"
	return map[string]syncCase{
		"a new row": {nil, docs{order}, list{"created"}, list{"P-1 PENDING 100.00"}},
		"dates and description": {docs{fiscal}, docs{described("Flete", dueIn(30, issuedOn(-1, fiscal)))}, list{"updated"},
			list{"FA-0001-00000001 PENDING 100.00 1999-12-31 2000-01-31 Flete"}},
		"empty fields": {docs{described("Flete", dueIn(30, order))},
			docs{with(order, func(d *bulk.Document) { d.IssueDate, d.Description = maxpay.Date{}, " " })}, list{"unchanged"}, nil},
		"a default due date": {docs{dueIn(9, order)},
			docs{with(dueIn(30, order), func(d *bulk.Document) { d.DueDateIsDefault = true })}, list{"unchanged other-due-date"}, nil},
		"a conversion is no description": {docs{described("Flete", order)}, docs{described(conversion, order)}, list{"unchanged"}, nil},
		"a conversion follows its amount": {docs{described("Flete ("+conversion+")", order)},
			docs{described("USD 0.08, tipo de cambio 1500", costing("120", order))}, list{"updated"}, list{"P-1 PENDING 120.00 Flete (USD 0.08, tipo de cambio 1500)"}},
		"the due date of a paid record":    {docs{in("PAID", order)}, docs{dueIn(30, order)}, list{"updated collected-in-max-pay"}, list{"P-1 PAID 100.00 2000-01-31"}},
		"the due date of a settled record": {docs{in("SETTLED", order)}, docs{dueIn(30, order)}, list{"conflict record-closed"}, nil},
		"a live row, paid":                 {docs{in("PAID", order)}, docs{order}, list{"unchanged collected-in-max-pay"}, nil},
		"a live row, disabled":             {docs{in("DISABLED", order)}, docs{dueIn(30, order)}, list{"conflict stored-differently"}, nil},
		"a live row of another buyer": {docs{fiscal}, docs{with(dueIn(30, fiscal), func(d *bulk.Document) { d.TaxID = club })},
			list{"conflict stored-differently"}, nil},
		"a live row that may be another series": {docs{letterless}, docs{issuedOn(-1, fiscal)}, list{"conflict stored-ambiguously"}, nil},
		"a note with another parent": {docs{order, fiscal, credit}, docs{described("x", note("N-1", "10", fiscal.LegalNumber))},
			list{"conflict stored-differently"}, nil},

		"an amount":             {docs{in("EXPIRED", order)}, docs{costing("120", order)}, list{"updated"}, list{"P-1 EXPIRED 120.00"}},
		"a fiscal amount":       {docs{fiscal}, docs{dueIn(30, costing("120", fiscal))}, list{"conflict stored-differently"}, nil},
		"an amount with a CAE":  {docs{order}, docs{with(costing("120", order), func(d *bulk.Document) { d.AuthCode = "76190000000100" })}, list{"conflict stored-differently"}, nil},
		"an amount of a series": {docs{order}, docs{inSeries(costing("120", order))}, list{"conflict stored-differently"}, nil},
		"an amount with a note": {docs{order, credit}, docs{costing("120", order)}, list{"conflict stored-differently"}, nil},
		"a paid amount":         {docs{in("PAID", order)}, docs{costing("120", order)}, list{"conflict stored-differently"}, nil},
		"an amount whose note is annulled": {docs{order, credit}, docs{costing("120", order), asAnnulled(credit)}, list{"updated", "disabled"},
			list{"P-1 PENDING 120.00", "N-1 DISABLED 10.00"}},
		"an amount and its first note": {docs{order}, docs{credit, costing("120", order)}, list{"created", "updated"},
			list{"P-1 PENDING 120.00", "N-1 PENDING 10.00"}},

		"paid":               {docs{order}, docs{asPaid(order)}, list{"paid"}, list{"P-1 PAID 100.00"}},
		"paid late":          {docs{in("EXPIRED", order)}, docs{asPaid(dueIn(30, order))}, list{"paid"}, list{"P-1 PAID 100.00 2000-01-31"}},
		"paid, twice listed": {docs{order}, docs{asPaid(order), asPaid(order)}, list{"paid", "skipped paid"}, list{"P-1 PAID 100.00"}},
		"paid in dollars": {docs{described("Flete ("+conversion+")", order)}, docs{asPaid(described("Flete", inDollars))}, list{"paid"},
			list{"P-1 PAID 100.00 Flete (" + conversion + ")"}},
		"a paid note, its parent owed": {docs{order, credit}, docs{asPaid(credit)}, list{"unchanged parent-owed"}, nil},
		"a paid note, its parent paid": {docs{in("PAID", order), credit}, docs{asPaid(credit)}, list{"paid"}, list{"P-1 PAID 100.00", "N-1 PAID 10.00"}},
		"paid with its note": {docs{order, credit}, docs{asPaid(credit), asPaid(order)}, list{"paid", "paid"},
			list{"P-1 PAID 100.00", "N-1 PAID 10.00"}},
		"paid, its note not in the file": {docs{order, credit}, docs{asPaid(order)}, list{"paid"}, bothPaid},
		"paid, its note listed":          {docs{order, credit}, docs{credit, credit, asPaid(order)}, list{"unchanged paid-with-parent", "skipped repeated", "paid"}, bothPaid},
		"paid, its note new":             {docs{order}, docs{credit, asPaid(order)}, list{"created paid-with-parent", "paid"}, bothPaid},
		"paid, its note edited": {docs{order, credit}, docs{costing("15", credit), asPaid(order)}, list{"updated paid-with-parent", "paid"},
			list{"P-1 PAID 100.00", "N-1 PAID 15.00"}},
		"paid by its note alone": {docs{order, costing("100", credit)}, docs{asPaid(order)}, list{"paid"}, list{"P-1 PAID 100.00", "N-1 PAID 100.00"}},
		"paid, its note annulled": {docs{order, credit}, docs{asAnnulled(credit), asPaid(order)}, list{"disabled", "paid"},
			list{"P-1 PAID 100.00", "N-1 DISABLED 10.00"}},
		"paid, its note unused":      {docs{order, credit}, docs{unused, asPaid(order)}, list{"unchanged", "paid notes-open"}, noteOpen},
		"paid, its new note unused":  {docs{order}, docs{unused, asPaid(order)}, list{"created", "paid notes-open"}, noteOpen},
		"paid, its note's row bad":   {docs{order, credit}, docs{badCredit, asPaid(order)}, list{"rejected bad-date", "paid notes-open"}, noteOpen},
		"paid, its note's row draft": {docs{order, credit}, docs{draftCredit, asPaid(order)}, list{"conflict skipped-and-stored", "paid notes-open"}, noteOpen},
		"paid, its note names none":  {docs{order, credit}, docs{note("N-1", "10", ""), asPaid(order)}, list{"unchanged", "paid notes-open"}, noteOpen},
		"paid before its note":       {docs{in("PAID", order)}, docs{credit, asPaid(order)}, list{"created", "unchanged notes-open"}, noteOpen},
		"paid, with notes above it": {docs{order, credit}, docs{note("N-2", "95", "P-1"), asPaid(order)}, list{"created", "paid notes-open"},
			list{"P-1 PAID 100.00", "N-1 PENDING 10.00", "N-2 PENDING 95.00"}},
		"paid, with a stored note above it": {docs{order, costing("101", credit)}, docs{asPaid(order)}, list{"paid notes-open"},
			list{"P-1 PAID 100.00", "N-1 PENDING 101.00"}},
		"paid, its debit note owed": {docs{order, debit}, docs{asPaid(order)}, list{"paid notes-open"}, list{"P-1 PAID 100.00", "D-1 PENDING 10.00"}},
		"paid with its debit note":  {docs{order, debit}, docs{asPaid(order), asPaid(debit)}, list{"paid", "paid"}, list{"P-1 PAID 100.00", "D-1 PAID 10.00"}},
		"annulled, its debit note owed": {docs{order, debit}, docs{asAnnulled(order), debit}, list{"disabled notes-open", "unchanged"},
			list{"P-1 DISABLED 100.00", "D-1 PENDING 10.00"}},
		"paid, never stored":     {nil, docs{asPaid(order)}, list{"skipped paid"}, nil},
		"paid, settled":          {docs{in("SETTLED", order)}, docs{asPaid(order)}, list{"unchanged"}, nil},
		"paid, disabled":         {docs{in("DISABLED", order)}, docs{asPaid(order)}, list{"conflict stored-differently"}, nil},
		"paid, another amount":   {docs{order}, docs{asPaid(costing("120", order))}, list{"conflict stored-differently"}, nil},
		"paid, doubtful":         {docs{letterless}, docs{asPaid(issuedOn(-1, fiscal))}, list{"conflict stored-ambiguously"}, nil},
		"paid, with no evidence": {docs{letterless}, docs{asPaid(issuedOn(-1, costing("0", letterless)))}, list{"conflict stored-ambiguously"}, nil},
		"paid and live":          {docs{order}, docs{asPaid(order), described("x", order)}, list{"conflict status-contradicted", "unchanged"}, nil},
		"paid and annulled":      {docs{order}, docs{asPaid(order), asAnnulled(order)}, list{"conflict status-contradicted", "conflict status-contradicted"}, nil},

		"annulled":                 {docs{order, credit}, docs{asAnnulled(order)}, list{"disabled"}, list{"P-1 DISABLED 100.00", "N-1 DISABLED 10.00"}},
		"annulled and zeroed":      {docs{letterless}, docs{asAnnulled(costing("0", letterless))}, list{"disabled"}, list{"0001-00000001 DISABLED 100.00"}},
		"annulled, spelt anew":     {docs{letterless}, docs{asAnnulled(fiscal)}, list{"disabled"}, list{"0001-00000001 DISABLED 100.00"}},
		"annulled after a change":  {docs{order}, docs{asAnnulled(costing("120", order))}, list{"disabled"}, list{"P-1 DISABLED 100.00"}},
		"annulled, a note is left": {docs{in("DISABLED", order), credit}, docs{asAnnulled(order)}, list{"disabled"}, list{"P-1 DISABLED 100.00", "N-1 DISABLED 10.00"}},
		"annulled with its note": {docs{order, credit}, docs{asAnnulled(order), asAnnulled(credit)}, list{"disabled", "disabled"},
			list{"P-1 DISABLED 100.00", "N-1 DISABLED 10.00"}},
		"annulled under live notes": {docs{order, credit}, docs{described("x", credit), note("N-2", "5", "P-1"), asAnnulled(order)},
			list{"conflict parent-annulled", "rejected parent-closed", "disabled"}, list{"P-1 DISABLED 100.00", "N-1 DISABLED 10.00"}},
		"annulled, of a series": {docs{order}, docs{asAnnulled(inSeries(order))}, list{"disabled"}, list{"P-1 DISABLED 100.00"}},
		"annulled, of a series, another amount": {docs{order}, docs{asAnnulled(inSeries(costing("120", order)))},
			list{"conflict stored-differently"}, nil},
		"another series, live":        {docs{order}, docs{laterInSeries}, list{"conflict stored-ambiguously"}, nil},
		"another series, paid":        {docs{order}, docs{asPaid(laterInSeries)}, list{"conflict stored-ambiguously"}, nil},
		"another series, both paid":   {docs{in("PAID", order)}, docs{asPaid(laterInSeries)}, list{"skipped paid"}, nil},
		"another series, annulled":    {docs{order}, docs{asAnnulled(laterInSeries)}, list{"conflict stored-ambiguously"}, nil},
		"another series, and a note":  {docs{order}, docs{laterInSeries, credit}, list{"conflict stored-ambiguously", "rejected parent-rejected"}, nil},
		"no letter, another day":      {docs{letterless}, docs{issuedOn(3, letterless)}, list{"conflict stored-ambiguously"}, nil},
		"no letter, paid another day": {docs{letterless}, docs{asPaid(issuedOn(3, letterless))}, list{"conflict stored-ambiguously"}, nil},
		"annulled, never stored":      {nil, docs{asAnnulled(order)}, list{"skipped annulled"}, nil},
		"annulled, paid":              {docs{in("PAID", order), credit}, docs{asAnnulled(order)}, list{"conflict record-closed"}, nil},
		"annulled, its note settled":  {docs{order, in("SETTLED", credit)}, docs{asAnnulled(order)}, list{"conflict record-closed"}, nil},
		"annulled, doubtful":          {docs{letterless}, docs{asAnnulled(costing("120", fiscal))}, list{"conflict stored-ambiguously"}, nil},
		"annulled, another series":    {docs{letterless}, docs{asAnnulled(costing("120", letterless))}, list{"conflict stored-differently"}, nil},
		"annulled, with no evidence":  {docs{letterless}, docs{asAnnulled(issuedOn(-1, costing("0", letterless)))}, list{"conflict stored-ambiguously"}, nil},
		"annulled, stored twice":      {docs{fiscal, letterless}, docs{asAnnulled(fiscal)}, list{"conflict stored-twice"}, nil},
		"annulled, another buyer's": {docs{fiscal}, docs{asAnnulled(with(fiscal, func(d *bulk.Document) { d.TaxID = club }))},
			list{"conflict stored-differently"}, nil},
		"annulled with no buyer": {docs{fiscal}, docs{asAnnulled(with(fiscal, func(d *bulk.Document) { d.TaxID = "" }))},
			list{"conflict skipped-and-stored"}, nil},
		"annulled and live": {docs{order}, docs{asAnnulled(order), order}, list{"conflict status-contradicted", "unchanged"}, nil},
		"annulled and rejected": {docs{order}, docs{asAnnulled(order), with(order, func(d *bulk.Document) { d.Reject = &bulk.Reason{Code: "bad-date"} })},
			list{"conflict status-contradicted", "rejected bad-date"}, nil},
		"a total that became zero": {docs{order}, docs{costing("0", order)}, list{"conflict skipped-and-stored"}, nil},
	}
}

func TestSyncDoesWhatItsDryRunShowsAndOnlyOnce(t *testing.T) {
	for name, tt := range syncCases() {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				w.seed(time.Hour, tt.stored...)
				preview := w.sync(bulk.SyncOptions{Options: bulk.Options{DryRun: true}}, tt.file...)
				assert.Equal(w, tt.want, outcomes(&preview.Result))
				assert.Zero(w, w.writes())

				result := w.sync(bulk.SyncOptions{}, tt.file...)
				assert.Equal(w, tt.want, outcomes(&result.Result))
				for i := range preview.Changes {
					preview.Changes[i].Applied = true
				}
				assert.Equal(w, preview.Changes, result.Changes)
				if tt.books == nil {
					assert.Zero(w, w.writes())
				} else {
					assert.Equal(w, tt.books, w.books())
				}
				for _, row := range result.Rows {
					assert.NotContains(w, fmt.Sprint(row.Reason), "%!")
				}

				writes := w.writes()
				again := w.sync(bulk.SyncOptions{}, tt.file...)
				assert.Equal(w, writes, w.writes())
				assert.Equal(w, result.Count(bulk.Conflict), again.Count(bulk.Conflict))
				assert.Equal(w, result.NotInFile, again.NotInFile)
			})
		})
	}
}

func TestTwoSeriesWithOneNumberBuyerAndAmountAreToldApartByDateOrCAE(t *testing.T) {
	first := with(invoice("15", "100"), func(d *bulk.Document) { d.Series, d.AuthCode = "A", "76190000000100" })
	second := with(first, func(d *bulk.Document) { d.Series = "B" })
	for evidence, row := range map[string]bulk.Document{
		`issueDate is "2000-01-01", not "2000-01-04"`:        issuedOn(3, second),
		`authCode is "76190000000100", not "76190000000200"`: with(second, func(d *bulk.Document) { d.AuthCode = "76190000000200" }),
	} {
		inBubble(t, func(w world) {
			w.expect([]string{"created"}, first)
			uploaded := w.expect([]string{"conflict stored-ambiguously"}, row)
			assert.Contains(w, uploaded.Rows[0].Reason.Text, evidence)
			assert.Equal(w, []string{"conflict stored-ambiguously"}, outcomes(&w.sync(bulk.SyncOptions{}, asPaid(row)).Result))
			assert.Equal(w, []string{"15 PENDING 100.00"}, w.books())
			assert.Equal(w, []string{"paid"}, outcomes(&w.sync(bulk.SyncOptions{}, asPaid(first)).Result))
		})
	}
}

func TestSyncPaysANoteOnlyAfterItsParent(t *testing.T) {
	order, credit := issuedOn(-90, invoice("P-1", "100")), note("N-1", "10", "P-1")
	onEveryServer(t, func(w world) {
		accountID := w.seed(90*day, order)
		w.expect([]string{"created"}, credit)
		client := w.fake.Client()
		parent, err := client.Receivables.FindByLegalNumber(w.Context(), "P-1", maxpay.ReceivableFilter{AccountID: accountID})
		require.NoError(w, err)

		disableParent := func() { assert.NoError(w, client.Receivables.Disable(w.Context(), parent.ID)) }
		result := w.syncAround(disableParent, asPaid(order), asPaid(credit))
		assert.Equal(w, []string{"conflict record-closed", "conflict parent-not-paid"}, outcomes(&result.Result))
		// The parent is older than this file, and is found to be closed.
		assert.Equal(w, []string{"paid"}, outcomes(&w.sync(bulk.SyncOptions{}, asPaid(credit)).Result))
	})
}

func TestSyncFindsAnOldRecordWhoseIssueDateHasChanged(t *testing.T) {
	onEveryServer(t, func(w world) {
		old := func(d bulk.Document) bulk.Document { return issuedOn(-90, d) }
		w.seed(90*day, old(invoice("P-1", "1")), old(invoice("P-2", "2")), old(invoice("P-3", "3")), old(note("N-1", "1", "P-3")))
		for want, row := range map[string]bulk.Document{"updated": invoice("P-1", "1"), "paid": asPaid(invoice("P-2", "2")), "disabled": asAnnulled(invoice("P-3", "3"))} {
			assert.Equal(w, []string{want}, outcomes(&w.sync(bulk.SyncOptions{}, row).Result))
		}
		assert.Equal(w, []string{"P-1 PENDING 1.00", "P-2 PAID 2.00", "P-3 DISABLED 3.00 1999-10-03", "N-1 DISABLED 1.00 1999-10-03"}, w.books())
	})
}

func TestSyncFindsTheNotesOfARecordThatWasStoredLongBeforeItsIssueDate(t *testing.T) {
	onEveryServer(t, func(w world) {
		w.seed(90*day, invoice("P-1", "9"), issuedOn(-90, note("N-1", "1", "P-1")))
		assert.Equal(w, []string{"conflict stored-differently"}, outcomes(&w.sync(bulk.SyncOptions{}, invoice("P-1", "8")).Result))
		w.sync(bulk.SyncOptions{}, asAnnulled(invoice("P-1", "9")))
		assert.Equal(w, []string{"P-1 DISABLED 9.00", "N-1 DISABLED 1.00 1999-10-03"}, w.books())
	})
}

func TestAnEditThatTheServerWillNotMakeHoldsUpOnlyWhatDependsOnIt(t *testing.T) {
	for put, conflict := range map[maxpaytest.Put]string{maxpaytest.PutRefused: "conflict change-refused", maxpaytest.PutIgnored: "conflict change-ignored"} {
		inBubble(t, func(w world) {
			w.seed(time.Hour, invoice("P-1", "10"), invoice("P-2", "20"), invoice("P-3", "30"))
			result := w.sync(bulk.SyncOptions{},
				dueIn(9, invoice("P-1", "10")), note("N-1", "1", "P-1"), invoice("P-2", "25"), note("N-2", "1", "P-2"), asPaid(dueIn(9, invoice("P-3", "30"))))
			assert.Equal(w, []string{conflict, "created", conflict, "rejected parent-rejected", conflict}, outcomes(&result.Result))
			assert.Contains(w, result.Rows[2].Reason.Text, `amount is "20.00", not "25.00"`)
			assert.Equal(w, []string{"P-1 PENDING 10.00", "P-2 PENDING 20.00", "P-3 PAID 30.00", "N-1 PENDING 1.00"}, w.books())
			for _, c := range result.Changes {
				assert.Equal(w, c.Field == "status", c.Applied)
			}
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{Put: put}))
	}
}

func TestEverySyncReportsAnEditThatTheServerWillNotMake(t *testing.T) {
	for put, conflict := range map[maxpaytest.Put]string{maxpaytest.PutRefused: "conflict change-refused", maxpaytest.PutIgnored: "conflict change-ignored"} {
		inBubble(t, func(w world) {
			w.seed(time.Hour, dueIn(5, invoice("P-1", "10")))
			for run := 1; run <= 2; run++ {
				result := w.sync(bulk.SyncOptions{}, dueIn(9, invoice("P-1", "10")))
				assert.Equal(w, []string{conflict}, outcomes(&result.Result))
				assert.Contains(w, result.Rows[0].Reason.Text, `dueDate is "2000-01-06", not "2000-01-10"`)
				assert.Contains(w, result.Rows[0].Reason.Fix, "every sync asks for it again")
				assert.Equal(w, run, w.writes())
			}
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{Put: put}))
	}
}

func TestAParentWaitsForTheRowThatDisablesItsNote(t *testing.T) {
	inBubble(t, func(w world) {
		order, credit := invoice("P-1", "10"), note("N-1", "1", "P-1")
		w.seed(time.Hour, order, credit)
		w.fake.Inject(maxpaytest.Fault{Method: http.MethodDelete, Path: fmt.Sprint("/v1/receivables/", w.fake.Receivables()[1].ID), Times: -1})
		result := w.sync(bulk.SyncOptions{}, asAnnulled(order), asAnnulled(credit))
		assert.Equal(w, []string{"notAttempted note-not-disabled", "unknown no-answer"}, outcomes(&result.Result))
		assert.Equal(w, []string{"P-1 PENDING 10.00", "N-1 PENDING 1.00"}, w.books())
	})
}

func TestSyncSeesWhatHappensAfterItsPlan(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.seed(time.Hour, invoice("P-1", "10"), invoice("P-2", "20"), invoice("P-3", "30"))
		stored := w.fake.Receivables()
		file := docs{asAnnulled(invoice("P-1", "10")), invoice("P-2", "25"), asAnnulled(invoice("P-3", "30"))}
		result := w.syncAround(func() {
			for _, r := range stored[:2] {
				_, err := w.fake.Client().Receivables.MarkPaid(w.Context(), r.ID)
				assert.NoError(w, err)
			}
			w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: account, LegalNumber: "N-3", Type: "CREDIT_NOTE", ParentID: stored[2].ID, Amount: 1_00})
		}, file...)
		assert.Equal(w, []string{"conflict record-closed", "conflict record-closed", "unknown unconfirmed"}, outcomes(&result.Result))
		w.sync(bulk.SyncOptions{}, file...)
		assert.Equal(w, []string{"P-1 PAID 10.00", "P-2 PAID 20.00", "P-3 DISABLED 30.00", "N-3 DISABLED 1.00"}, w.books())
	})
}

func TestARuleGivesANoteNoParentThatTheSyncCloses(t *testing.T) {
	inBubble(t, func(w world) {
		w.seed(time.Hour, invoice("P-1", "10"), invoice("P-2", "10"), invoice("P-3", "10"))
		opts := bulk.SyncOptions{Options: bulk.Options{CreditNoteParent: bulk.LatestInvoice}}
		w.sync(opts, note("N-1", "1", ""), asPaid(invoice("P-2", "10")), asAnnulled(invoice("P-3", "10")))
		stored := w.fake.Receivables()
		require.Len(w, stored, 4)
		assert.Equal(w, stored[0].ID, stored[3].ParentID)
	})
}

func TestSyncWritesNothingIfItWouldDisableTooMuch(t *testing.T) {
	for _, tt := range []struct {
		rows, annulled int
		maxDisable     *int
		// limit is that of the error, if there is one. The first invoice has a note, which counts.
		limit *int
	}{
		{30, 19, nil, nil}, {30, 20, nil, new(20)}, {499, 24, nil, new(24)}, {500, 24, nil, nil},
		{30, 25, new(26), nil}, {30, 25, new(25), new(25)}, {30, 1, new(0), new(0)},
	} {
		inBubble(t, func(w world) {
			file := invoices(tt.rows, 1)
			credit := with(note("N-1", "0.50", file[0].LegalNumber), func(d *bulk.Document) { d.TaxID = file[0].TaxID })
			w.upload(bulk.Options{}, append(slices.Clone(file[:tt.rows-1]), credit)...)
			for i := range tt.annulled {
				file[i] = asAnnulled(file[i])
			}
			file[tt.rows-2] = dueIn(9, file[tt.rows-2])
			writes := w.writes()
			for _, dryRun := range []bool{true, false} {
				result, err := bulk.Sync(w.Context(), w.fake.Client(), file, bulk.SyncOptions{Options: bulk.Options{DryRun: dryRun}, MaxDisable: tt.maxDisable})
				assert.Len(w, result.Changes, tt.annulled+2)
				if tt.limit == nil {
					require.NoError(w, err)
					assert.Equal(w, tt.annulled, result.Count(bulk.Disabled))
					continue
				}
				assert.Equal(w, &bulk.DisableLimitError{Records: tt.annulled + 1, Limit: *tt.limit}, err)
				assert.Equal(w, writes, w.writes())
				if !dryRun {
					assert.Equal(w, tt.annulled+2, result.Count(bulk.NotAttempted))
				}
			}
		})
	}
}

func TestSyncListsWhatTheFileLacksAndLeavesItAlone(t *testing.T) {
	onEveryServer(t, func(w world) {
		first, last := issuedOn(-9, invoice("P-1", "1")), issuedOn(-2, invoice("P-2", "2"))
		rejected := with(issuedOn(-5, invoice("P-3", "3")), func(d *bulk.Document) { d.Reject = &bulk.Reason{Code: "bad-date"} })
		w.seed(time.Hour, first, last, rejected, issuedOn(-10, invoice("before", "4")), issuedOn(-1, invoice("after", "5")),
			issuedOn(-9, invoice("A PAID", "100")), issuedOn(-2, note("C", "30", "A")), issuedOn(-5, invoice("gone DISABLED", "6")))
		w.fake.SeedReceivable(maxpaytest.Receivable{
			AccountID: w.account(club, ""), LegalNumber: "B", Amount: 7_50, IssueDate: today.AddDays(-6).String(), CreationDate: w.fake.Now().Add(-200 * day),
		})
		for since, want := range map[int]string{-30: "1999-12-23 [A B C] 77.5", -6: "1999-12-26 [B C] -22.5"} {
			lacking := w.sync(bulk.SyncOptions{Options: bulk.Options{Since: today.AddDays(since)}}, first, last, rejected).NotInFile
			var numbers []string
			for _, r := range lacking.Records {
				numbers = append(numbers, r.LegalNumber)
			}
			assert.Equal(w, want, fmt.Sprint(lacking.From, " ", numbers, " ", lacking.Total()))
			assert.True(w, lacking.Complete)
		}
		early := w.sync(bulk.SyncOptions{Options: bulk.Options{Since: today}}, asAnnulled(first), asPaid(last))
		assert.Nil(w, early.NotInFile)
		assert.Zero(w, w.writes())
	})
}

func TestSyncStopsBeforeAnyWriteThatItsScopesForbid(t *testing.T) {
	inBubble(t, func(w world) {
		w.seed(time.Hour, invoice("P-1", "1"))
		result, err := bulk.Sync(w.Context(), w.fake.Client(), docs{asPaid(invoice("P-1", "1"))}, bulk.SyncOptions{})
		assert.ErrorIs(w, err, bulk.ErrMissingScope)
		assert.Equal(w, []string{"notAttempted not-sent"}, outcomes(&result.Result))
		assert.Zero(w, w.writes())
	}, maxpaytest.WithScopes("clients:read", "receivable-accounts:read", "receivables:read"))
}

// A change is one write to one record, so an annulled invoice with a note is two.
func TestSyncOf10000RowsWith100ChangesTakesAtMost400Requests(t *testing.T) {
	const rows, buyers = 10_000, 500
	for name, tt := range map[string]struct {
		changedRows int
		hasNote     bool
		change      func(bulk.Document) bulk.Document
	}{
		"edited":               {100, false, func(d bulk.Document) bulk.Document { return dueIn(30, d) }},
		"paid":                 {100, false, asPaid},
		"annulled":             {100, false, asAnnulled},
		"edited and paid":      {50, false, func(d bulk.Document) bulk.Document { return asPaid(dueIn(30, d)) }},
		"annulled with a note": {50, true, asAnnulled},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				var accounts []int64
				for i := range buyers {
					accounts = append(accounts, w.account(taxID(i), ""))
				}
				file := invoices(rows, buyers)
				for i, d := range file {
					stored := maxpaytest.Receivable{
						AccountID: accounts[i%buyers], LegalNumber: d.LegalNumber, Amount: maxpaytest.Cents(d.Amount.Cents()),
						IssueDate: today.String(), CreationDate: w.fake.Now().Add(-time.Duration(rows-i) * time.Second),
					}
					id := w.fake.SeedReceivable(stored).ID
					if i >= tt.changedRows {
						continue
					}
					file[i] = tt.change(d)
					if tt.hasNote {
						stored.LegalNumber, stored.Type, stored.ParentID = "", "CREDIT_NOTE", id
						w.fake.SeedReceivable(stored)
					}
				}

				result, err := bulk.Sync(w.Context(), w.patientClient(), file, bulk.SyncOptions{})
				require.NoError(w, err)
				assert.Equal(w, rows-tt.changedRows, result.Count(bulk.Unchanged))
				assert.Len(w, slices.DeleteFunc(result.Changes, func(c bulk.Change) bool { return !c.Applied }), 100)
				assert.LessOrEqual(w, w.fake.Stats().Requests, 400)
				w.Log(w.fake.Stats().Requests, "requests")
			}, maxpaytest.WithLatency(40*time.Millisecond), maxpaytest.WithRateLimit(100, 100), maxpaytest.WithoutRequestLog())
		})
	}
}

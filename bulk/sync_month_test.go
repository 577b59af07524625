package bulk_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// office is an ERP that changes from day to day.
type office struct {
	*rand.Rand
	file   docs
	issued int
}

func (o *office) work(dayNumber int) {
	for range 4 {
		o.issued++
		number := fmt.Sprintf([]string{"FA-0001-%08d", "P-%d"}[o.IntN(2)], o.issued)
		d := dueIn(dayNumber+5, issuedOn(dayNumber, invoice(number, fmt.Sprint(100+o.IntN(900)))))
		d.TaxID = taxID(o.IntN(6))
		o.file = append(o.file, d)
	}
	for range 6 {
		i := o.IntN(len(o.file))
		d := o.file[i]
		if d.Skip != nil {
			continue
		}
		switch choice := o.IntN(9); {
		case choice == 0:
			o.file[i] = asAnnulled(d)
		case d.Type.Sign() < 0:
		case choice == 1:
			o.file[i] = asPaid(d)
		case choice == 2:
			o.file[i] = dueIn(dayNumber+9, d)
		case choice == 3:
			o.file[i] = described(fmt.Sprint("Remito ", dayNumber), d)
		case choice == 4:
			o.file[i] = costing(fmt.Sprint(100+o.IntN(900)), d)
		case choice == 5:
			o.file[i] = issuedOn(o.IntN(dayNumber+1), d)
		case choice == 6 && i > 0 && dayNumber%3 == 0:
			o.file = slices.Delete(o.file, i, i+1)
		default:
			o.issued++
			credit := issuedOn(dayNumber, note(fmt.Sprint("N-", o.issued), "5", d.LegalNumber))
			credit.TaxID = d.TaxID
			o.file = append(o.file, credit)
		}
	}
}

// syncAndDie runs a sync whose process ends at its nth write, just before or just after the server gets that.
func (w world) syncAndDie(file docs, n int, afterSending bool) (died bool) {
	ctx, kill := context.WithCancel(w.Context())
	defer kill()
	var writes atomic.Int64
	client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if r.Method == http.MethodGet || r.URL.Path == "/v1/auth/login" || writes.Add(1) != int64(n) {
			return fake.RoundTrip(r)
		}
		if afterSending {
			if reply, err := fake.RoundTrip(r); err == nil {
				_ = reply.Body.Close()
			}
		}
		kill()
		return nil, ctx.Err()
	})
	_, _ = bulk.Sync(ctx, client, file, bulk.SyncOptions{}) // a dead process reports nothing
	return ctx.Err() != nil
}

// standsAs reports whether the ledger has a document as its row does. A record may be collected before the ERP knows.
func standsAs(d *bulk.Document, r maxpaytest.Receivable, stored bool) bool {
	switch {
	case !stored:
		return d.Skip != nil
	case d.Annulled || r.Status == "DISABLED":
		return d.Annulled && r.Status == "DISABLED"
	case d.Paid && r.Status != "PAID" && r.Status != "SETTLED":
		return false
	}
	return int64(r.Amount) == d.Amount.Cents() && r.IssueDate == d.IssueDate.String() && r.DueDate == d.DueDate.String() && r.Description == d.Description
}

func (w world) playMonth(o *office) (deaths int) {
	mayBecome := map[string][]string{"PAID": {"PAID", "SETTLED"}, "SETTLED": {"SETTLED"}, "DISABLED": {"DISABLED"}}
	for dayNumber := range 30 {
		before := w.fake.Receivables()
		o.work(dayNumber)
		if w.syncAndDie(o.file, 1+o.IntN(8), o.IntN(2) == 0) {
			deaths++
		}
		if o.IntN(3) > 0 { // on the other days nobody runs it again
			_, _ = bulk.Sync(w.Context(), w.fake.Client(), o.file, bulk.SyncOptions{}) // the faults may stop it too
		}
		if dayNumber == 20 {
			_, err := w.fake.Settle(w.fake.Accounts()[0].ID)
			require.NoError(w, err)
		}
		w.fake.Advance(day)
		after := w.fake.Receivables()
		for i, r := range before {
			if allowed := mayBecome[r.Status]; allowed != nil {
				require.Contains(w, allowed, after[i].Status, r.LegalNumber)
			}
		}
	}
	return deaths
}

func TestAMonthEndsEqualToTheLastFileOrReportsTheDifference(t *testing.T) {
	for name, put := range map[string]maxpaytest.Put{
		"replaces": maxpaytest.PutReplaces, "merges": maxpaytest.PutMerges, "refused": maxpaytest.PutRefused, "ignored": maxpaytest.PutIgnored,
	} {
		for seed := range uint64(2) {
			random := rand.New(rand.NewPCG(seed, uint64(put)))
			var behavior maxpaytest.Behavior
			if seed > 0 {
				behavior = maxpaytest.RandomBehavior(random)
			}
			behavior.Put = put
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				inBubble(t, func(w world) {
					o := &office{Rand: random}
					assert.Greater(w, w.playMonth(o), 10, "deaths")
					assert.Greater(w, w.fake.Stats().Faults, 50)
					w.fake.ClearFaults()
					result := w.sync(bulk.SyncOptions{}, o.file...)
					w.tiesOut(result, o.file)

					ledger, writes := w.fake.Receivables(), len(w.fake.Requests())
					again := w.sync(bulk.SyncOptions{}, o.file...)
					assert.Equal(w, ledger, w.fake.Receivables())
					takesEdits := put == maxpaytest.PutReplaces || put == maxpaytest.PutMerges
					for _, r := range w.fake.Requests()[writes:] {
						// With no state of its own, a sync can learn only by asking again that the server takes no edit.
						isFutileEdit := r.Method == http.MethodPut && !takesEdits
						assert.True(w, r.Method == http.MethodGet || r.Path == "/v1/auth/login" || isFutileEdit, "%s %s", r.Method, r.Path)
					}
					if takesEdits {
						assert.Empty(w, again.Changes)
					}
					w.Logf("%d rows, %d conflicts, %d rejected, %d not in the file",
						len(o.file), result.Count(bulk.Conflict), result.Count(bulk.Rejected), len(result.NotInFile.Records))
				}, maxpaytest.WithBehavior(behavior), maxpaytest.WithChaos(maxpaytest.Chaos{Seed: seed, Rate: 0.1}))
			})
		}
	}
}

// tiesOut checks, both ways, that a result reports every difference between the file and the ledger, and no other.
func (w world) tiesOut(result *bulk.SyncResult, file docs) {
	ledger := w.fake.Receivables()
	byNumber, byID := map[string]maxpaytest.Receivable{}, map[int64]maxpaytest.Receivable{}
	for _, r := range ledger {
		byNumber[r.LegalNumber], byID[r.ID] = r, r
	}
	require.Len(w, byNumber, len(ledger))

	for _, row := range result.Rows {
		r, stored := byNumber[row.Document.LegalNumber]
		reported := row.Outcome == bulk.Conflict || row.Outcome == bulk.Rejected
		differs := !standsAs(row.Document, r, stored)
		if reported && row.Reason.Code == "note-not-paid" {
			differs = slices.ContainsFunc(ledger, func(note maxpaytest.Receivable) bool { return note.ParentID == r.ID && note.Status == "PENDING" })
		}
		assert.Equal(w, differs, reported, "%+v\n%+v\n%s %v", row.Document, r, row.Outcome, row.Reason)
	}

	var lacking, listed []int64
	var cents int64
	for _, r := range ledger {
		if byID[r.ParentID].Status == "DISABLED" {
			assert.Equal(w, "DISABLED", r.Status, "%s outlives its parent", r.LegalNumber)
		}
		inFile := slices.ContainsFunc(file, func(d bulk.Document) bool { return d.LegalNumber == r.LegalNumber })
		if !inFile {
			assert.NotEqual(w, "DISABLED", r.Status)
			lacking = append(lacking, r.ID)
			cents += int64(r.Amount)
		}
	}
	for _, r := range result.NotInFile.Records {
		listed = append(listed, r.ID)
	}
	assert.ElementsMatch(w, lacking, listed)
	assert.True(w, decimal.New(cents, -2).Equal(result.NotInFile.Total()))
}

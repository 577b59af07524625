package bulk_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestAPaymentThatIsKilledAtAnyWriteLeavesNoCreditAfterTheNextSync(t *testing.T) {
	order := invoice("P-1", "100")
	file := docs{asPaid(order), note("N-2", "5", "P-1")}
	for write := 1; write <= 4; write++ {
		for _, afterSending := range []bool{false, true} {
			inBubble(t, func(w world) {
				w.seed(time.Hour, order, note("N-1", "10", "P-1"))
				assert.True(w, w.syncAndDie(file, write, afterSending))
				w.sync(bulk.SyncOptions{}, file...)
				assert.Equal(w, []string{"P-1 PAID 100.00", "N-1 PAID 10.00", "N-2 PAID 5.00"}, w.books())
				assert.Zero(w, w.fake.Accounts()[0].PendingAmount)
			})
		}
	}
}

func TestAPaymentWaitsForANoteThatGotNoAnswer(t *testing.T) {
	for method, want := range map[string][]string{
		http.MethodPost:  {"notAttempted note-pending", "unknown no-answer"},
		http.MethodPatch: {"unknown no-answer", "created"},
	} {
		inBubble(t, func(w world) {
			file := docs{asPaid(invoice("P-1", "100")), note("N-1", "10", "P-1")}
			w.seed(time.Hour, file[0])
			client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
				isForNote := r.URL.Path != "/v1/auth/login" && r.URL.Path != statusPath(w.fake.Receivables()[0].ID)
				if r.Method == method && isForNote {
					return nil, io.ErrUnexpectedEOF
				}
				return fake.RoundTrip(r)
			})
			result, _ := bulk.Sync(w.Context(), client, file, bulk.SyncOptions{})
			assert.Equal(w, want, outcomes(&result.Result))
			assert.Equal(w, "P-1 PENDING 100.00", w.books()[0])

			w.sync(bulk.SyncOptions{}, file...)
			assert.Equal(w, []string{"P-1 PAID 100.00", "N-1 PAID 10.00"}, w.books())
		})
	}
}

func statusPath(id int64) string { return fmt.Sprintf("/v1/receivables/%d/status", id) }

func TestAnInvoiceIsPaidThoughTheServerWillNotPayItsNote(t *testing.T) {
	inBubble(t, func(w world) {
		order := invoice("P-1", "100")
		w.seed(time.Hour, order, note("N-1", "10", "P-1"))
		result := w.sync(bulk.SyncOptions{}, asPaid(order))
		assert.Equal(w, []string{"conflict note-not-paid"}, outcomes(&result.Result))
		assert.Equal(w, []bool{true, false}, []bool{result.Changes[0].Applied, result.Changes[1].Applied})
		assert.Equal(w, []string{"P-1 PAID 100.00", "N-1 PENDING 10.00"}, w.books())

		writes := w.writes()
		assert.Equal(w, []string{"unchanged notes-open"}, outcomes(&w.sync(bulk.SyncOptions{}, asPaid(order)).Result))
		assert.Equal(w, writes, w.writes())
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{StrictStatuses: true}))
}

func TestAPaymentFindsNotesThatAreOlderThanTheFile(t *testing.T) {
	onEveryServer(t, func(w world) {
		w.seed(90*day, invoice("P-1", "9"), issuedOn(-90, note("N-1", "1", "P-1")))
		w.sync(bulk.SyncOptions{}, asPaid(invoice("P-1", "9")))
		assert.Equal(w, []string{"P-1 PAID 9.00", "N-1 PAID 1.00 1999-10-03"}, w.books())
	})
}

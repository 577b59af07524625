package maxpay_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func (w world) seedInvoice(status string) int64 {
	return w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account, Amount: 100_00, Status: status, Description: "Mayo", DueDate: "2099-05-30"}).ID
}

func (w world) seedChild(parentID int64, receivableType, status string) int64 {
	return w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account, Amount: 1_00, Type: receivableType, ParentID: parentID, Status: status}).ID
}

func (w world) statuses() (all []string) {
	for _, r := range w.fake.Receivables() {
		all = append(all, r.Status)
	}
	return all
}

func (w world) receivableWrites() (writes []maxpaytest.Request) {
	for _, r := range w.fake.Requests() {
		if r.Method != http.MethodGet && strings.HasPrefix(r.Path, "/v1/receivables") {
			writes = append(writes, r)
		}
	}
	return writes
}

var typedEdits = map[string]func(context.Context, *maxpay.Client, int64) error{
	"due date": func(ctx context.Context, c *maxpay.Client, id int64) error {
		return second(c.Receivables.Edit(ctx, id, maxpay.ReceivableEdit{DueDate: maxpay.MustParseDate("2099-06-30")}))
	},
	"amount": func(ctx context.Context, c *maxpay.Client, id int64) error {
		return second(c.Receivables.Edit(ctx, id, maxpay.ReceivableEdit{Amount: maxpay.MustParseAmount("8.40")}))
	},
	"paid": func(ctx context.Context, c *maxpay.Client, id int64) error {
		return second(c.Receivables.MarkPaid(ctx, id))
	},
	"annul": func(ctx context.Context, c *maxpay.Client, id int64) error {
		return second(c.Receivables.Annul(ctx, id))
	},
}

func TestTypedEditsWriteOnceAndNeverUndoAClosedStatus(t *testing.T) {
	const written, nothing, refused = "written", "nothing", "refused"
	for status, want := range map[string]map[string]string{
		"PENDING":  {"due date": written, "amount": written, "paid": written, "annul": written},
		"EXPIRED":  {"due date": written, "amount": written, "paid": written, "annul": written},
		"PAID":     {"due date": written, "amount": refused, "paid": nothing, "annul": refused},
		"SETTLED":  {"due date": refused, "amount": refused, "paid": nothing, "annul": refused},
		"DISABLED": {"due date": refused, "amount": refused, "paid": refused, "annul": nothing},
		"DISPUTED": {"due date": refused, "amount": refused, "paid": refused, "annul": refused},
	} {
		for name, edit := range typedEdits {
			t.Run(status+" "+name, func(t *testing.T) {
				inBubble(t, func(t *testing.T, w world) {
					id := w.seedInvoice(status)
					for range 2 {
						err := edit(t.Context(), w.Client, id)
						if want[name] == refused {
							assert.EqualValues(t, status, as[*maxpay.ReceivableClosedError](t, err).Stored.Status)
							assert.False(t, maxpay.TryLater(err))
						} else {
							require.NoError(t, err)
						}
					}
					assert.Len(t, w.receivableWrites(), map[string]int{written: 1}[want[name]])
				})
			})
		}
	}
}

func TestEditChangesItsFieldsOrSaysThatItDidNot(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, b maxpaytest.Behavior) {
		id := w.seedInvoice("PENDING")
		want := w.fake.Receivables()[0]
		_, err := w.Receivables.Edit(t.Context(), id, maxpay.ReceivableEdit{
			Amount: maxpay.MustParseAmount("8.40"), IssueDate: maxpay.MustParseDate("2099-05-02"), Description: "Junio",
		})
		switch b.Put {
		case maxpaytest.PutRefused:
			assert.Equal(t, http.StatusMethodNotAllowed, as[*maxpay.APIError](t, err).StatusCode)
		case maxpaytest.PutIgnored:
			assert.Len(t, as[*maxpay.UpdateError](t, err).NotApplied, 3)
		default:
			require.NoError(t, err)
			want.Amount, want.IssueDate, want.Description = 8_40, "2099-05-02", "Junio"
		}
		assert.Equal(t, want, w.fake.Receivables()[0])
	})
}

func TestAStatusThatDoesNotShowIsAnError(t *testing.T) {
	for _, name := range []string{"paid", "annul"} {
		inBubble(t, func(t *testing.T, w world) {
			id := w.seedInvoice("PENDING")
			ignoring := w.intercepted(t, func(r *http.Request) error {
				if r.Method == http.MethodPatch || r.Method == http.MethodDelete {
					r.Method, r.URL.Path = http.MethodGet, strings.TrimSuffix(r.URL.Path, "/status")
				}
				return nil
			})
			err := typedEdits[name](t.Context(), ignoring, id)
			assert.Equal(t, "status", as[*maxpay.UpdateError](t, err).NotApplied[0].Field)
		})
	}
}

func TestATypedEditWithNoReplyIsDoneOnlyIfItShows(t *testing.T) {
	for name, method := range map[string]string{"amount": "PUT", "paid": "PATCH", "annul": "DELETE"} {
		for kind, wantUnknown := range map[maxpaytest.FaultKind]bool{maxpaytest.DropBefore: true, maxpaytest.DropAfter: false} {
			inBubble(t, func(t *testing.T, w world) {
				w.fake.Inject(maxpaytest.Fault{Method: method, Kind: kind, Times: -1})
				err := typedEdits[name](t.Context(), w.Client, w.seedInvoice("PENDING"))
				assert.Equal(t, wantUnknown, isUnknown(err), "%s %s: %v", name, kind, err)
				assert.Equal(t, wantUnknown, err != nil)
			})
		}
	}
}

type editTransport func(*http.Request) (*http.Response, error)

func (f editTransport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// intercepted returns a client whose requests are shown to before, which may change or fail them.
func (w world) intercepted(t *testing.T, before func(*http.Request) error) *maxpay.Client {
	return w.with(t, func(cfg *maxpay.Config) {
		fake := cfg.HTTPClient.Transport
		cfg.HTTPClient = &http.Client{Transport: editTransport(func(r *http.Request) (*http.Response, error) {
			r = r.Clone(r.Context())
			if err := before(r); err != nil {
				return nil, err
			}
			return fake.RoundTrip(r)
		})}
	})
}

func TestARepeatFinishesAnAnnulmentThatWasKilledAtAnyRequest(t *testing.T) {
	const requests = 10 // the login, 5, and 2 for each note
	for survived := range requests {
		inBubble(t, func(t *testing.T, w world) {
			id := w.seedInvoice("PENDING")
			w.seedChild(id, "CREDIT_NOTE", "PENDING")
			w.seedChild(id, "RETENTION", "EXPIRED")
			w.seedChild(id, "DEBT", "PENDING")
			w.seedChild(w.seedInvoice("PENDING"), "CREDIT_NOTE", "PENDING")
			ctx, kill := context.WithCancel(t.Context())
			defer kill()
			dying := w.intercepted(t, func(*http.Request) error {
				if w.fake.Stats().Requests >= survived {
					kill()
				}
				return ctx.Err()
			})
			require.Error(t, second(dying.Receivables.Annul(ctx, id)))
			if left := w.statuses(); left[0] == "DISABLED" {
				assert.Equal(t, []string{"DISABLED", "DISABLED"}, left[1:3], "no note outlives its parent")
			}

			require.NoError(t, second(w.Receivables.Annul(t.Context(), id)))
			assert.Equal(t, []string{"DISABLED", "DISABLED", "DISABLED", "PENDING", "PENDING", "PENDING"}, w.statuses())
			assert.Len(t, w.receivableWrites(), 3)
		})
	}
}

func TestAnnulTakesANoteThatArrivesMeanwhile(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		id := w.seedInvoice("PENDING")
		var late int64
		c := w.intercepted(t, func(r *http.Request) error {
			if r.Method == http.MethodDelete && late == 0 {
				late = w.seedChild(id, "CREDIT_NOTE", "PENDING")
			}
			return nil
		})
		disabled, err := c.Receivables.Annul(t.Context(), id, maxpay.WithIdempotencyKey("annul-1"))
		require.NoError(t, err)
		assert.Equal(t, []int64{id, late}, disabled)
		writes := w.receivableWrites()
		assert.Equal(t, "annul-1", writes[0].Key)
		assert.NotEqual(t, "annul-1", writes[1].Key)
	})
}

func TestTypedEditsWriteNothingIfAnyPartIsRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		ctx := t.Context()
		id, other := w.seedInvoice("PENDING"), w.seedInvoice("PENDING")
		settled := w.seedChild(id, "CREDIT_NOTE", "SETTLED")
		w.seedChild(id, "CREDIT_NOTE", "PENDING")
		othersNote := w.seedChild(other, "CREDIT_NOTE", "PENDING")

		assert.Equal(t, settled, as[*maxpay.ReceivableClosedError](t, second(w.Receivables.Annul(ctx, id))).Stored.ID)
		for field, err := range map[string]error{
			"noteIDs":  second(w.Receivables.AnnulListed(ctx, id, []int64{othersNote})),
			"revision": second(w.Receivables.Annul(ctx, other, maxpay.WithRevision(1))),
			"amount":   second(w.Receivables.Edit(ctx, id, maxpay.ReceivableEdit{Amount: maxpay.MustParseAmount("-1")})),
			"id":       second(w.Receivables.MarkPaid(ctx, 0)),
		} {
			assert.Equal(t, field, as[*maxpay.ValidationError](t, err).Field)
		}
		assert.Empty(t, w.receivableWrites())
	})
}

func TestTheFakeRefusesAMisspeltMemberOfAPut(t *testing.T) {
	for _, put := range []maxpaytest.Put{maxpaytest.PutReplaces, maxpaytest.PutMerges, maxpaytest.PutIgnored} {
		for member, value := range map[string]string{"dueDat": `"2099-06-30"`, "duedate": `"2099-06-30"`, "invoiceData": `{"cae":"1"}`} {
			inBubble(t, func(t *testing.T, w world) {
				path := fmt.Sprint("/receivables/", w.seedInvoice("PENDING"))
				body := fmt.Sprintf(`{"receivableAccountId":%d,"amount":1,"currencyCode":"ARS","receivableType":"INVOICE",%q:%s}`, w.account, member, value)
				refusal := as[*maxpay.APIError](t, second(w.Do(t.Context(), http.MethodPut, path, nil, []byte(body))))
				assert.Contains(t, refusal.InvalidParams[0].Name, member)
				assert.Equal(t, "is not a known member", refusal.InvalidParams[0].Reason)
			}, maxpaytest.WithBehavior(maxpaytest.Behavior{Put: put}))
		}
	}
}

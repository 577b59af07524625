package maxpaytest_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		maxpaytest.New()
	}
}

// stocked spreads receivables over four accounts, 250 to a second, up to noon.
func stocked(b *testing.B, records int, behavior string) *api {
	a := behaving(b, behavior, maxpaytest.WithoutRequestLog())
	for i := range 4 {
		c := a.SeedClient(maxpaytest.Client{BusinessName: "Kiosco", TaxID: "30712345671", BranchExternalCode: strconv.Itoa(i)})
		a.SeedAccount(maxpaytest.Account{ClientID: c.ID})
	}
	for i := range records {
		a.SeedReceivable(maxpaytest.Receivable{
			AccountID: 3001 + int64(i%4), Amount: 45000_00, LegalNumber: strconv.Itoa(i), IssueDate: "2026-05-04",
			CreationDate: noon.Add(-time.Duration((records-i)/250) * time.Second),
		})
	}
	return a
}

// measure times a request in process. The figure includes building it and reading its reply.
func measure(b *testing.B, a *api, name, line string, body func(n string) string) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		prefix := strconv.FormatInt(time.Now().UnixNano(), 36)
		for i := 0; b.Loop(); i++ {
			n := prefix + strconv.Itoa(i)
			if r, err := a.try(b.Context(), line, n, body(n)); err != nil || r.status > http.StatusAccepted {
				b.Fatal(err, r.body)
			}
		}
	})
}

func BenchmarkReceivables(b *testing.B) {
	none := func(string) string { return "" }
	for _, records := range []int{1_000, 500_000} {
		b.Run(strconv.Itoa(records), func(b *testing.B) {
			const list = "GET /v1/receivables?"
			middlePage := fmt.Sprintf("%scount=200&page=%d", list, records/400)
			a := stocked(b, records, "plain")
			measure(b, a, "count", list+"count=1&fromDate=2026-05-04T14:59:58Z", none)
			measure(b, a, "page", middlePage, none)
			measure(b, a, "page-of-account", list+"count=200&receivableAccountId=3002", none)
			measure(b, a, "page-of-dates", list+"count=200&fromDate=2026-05-04&toDate=2026-05-04T14:59:59Z", none)
			measure(b, a, "create", create, func(n string) string { return with(debtBody, `"legalNumber":"`+n+`"`) })
			measure(b, stocked(b, records, "unstable-order"), "page-unstable", middlePage, none)
		})
	}
}

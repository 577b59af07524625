package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	stripehook "github.com/stripe/stripe-go/v85/webhook"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/webhook"
)

func benchList(*workshop) {
	header("Listing receivables", "`Receivables.List`", "A page at a time, with encoding/json", "Ratio")
	for _, tc := range []struct {
		name    string
		rows    int
		network []maxpaytest.Option
	}{
		{"150, standard network", 150, standardNetwork(100)},
		{"10,000, standard network", 10_000, standardNetwork(100)},
		{"100,000, standard network", 100_000, standardNetwork(100)},
		{"100,000, no latency or limit", 100_000, nil},
	} {
		s := newServer(tc.network...)
		s.seed(tc.rows, 24*time.Hour)
		var rows [2]int
		ours := timed(func() {
			for _, err := range s.defaultClient().Receivables.List(context.Background(), maxpay.ReceivableFilter{}) {
				check(err)
				rows[0]++
			}
		})
		s.Advance(time.Minute) // refills the rate limit
		theirs := timed(func() { rows[1] = newPool(s).list() })
		expect("rows", rows, [2]int{tc.rows, tc.rows})
		row("%s | %s | %s | %.1fx", tc.name, round(ours), round(theirs), ratio(theirs, ours))
		s.Close()
	}
}

func (p *pool) list() (rows int) {
	for page := 1; ; page++ {
		_, header, body := p.do(http.MethodGet, fmt.Sprint("/receivables?count=200&page=", page), "", nil)
		var receivables []maxpay.Receivable
		check(json.Unmarshal(body, &receivables))
		rows += len(receivables)
		if rows >= must(strconv.Atoi(header.Get("X-Total-Count"))) {
			return rows
		}
	}
}

// Stripe signs in the same way, so its verifier takes the same input.
func benchWebhook(*workshop) {
	const secret = "whsec_0123456789abcdef0123456789abcdef"
	raceHeader("Verifying a signature")
	for _, size := range []int{1000, 100_000} {
		body := []byte(strings.Repeat("x", size))
		signature, cfg := webhook.Sign(body, secret, time.Now()), webhook.Config{Secrets: []string{secret}}
		printRace(9, 20_000_000/size,
			contender{fmt.Sprint("`webhook.Verify`, ", size, " bytes"), func() { check(webhook.Verify(body, signature, cfg)) }},
			contender{fmt.Sprint("stripe-go `ValidatePayload`, ", size, " bytes"), func() { check(stripehook.ValidatePayload(body, signature, secret)) }})
	}
}

func benchFake(*workshop) {
	ctx := context.Background()
	header("The fake, through the SDK and a socket: records held", "Create", "Get", "A page of 200")
	for _, held := range []int{1000, 500_000} {
		s := newServer()
		s.seed(held, 24*time.Hour)
		c, serial, id := s.defaultClient(), 0, s.Receivables()[held/2].ID
		timings := race(5, 200,
			contender{do: func() {
				serial++
				must(c.Receivables.Create(ctx, maxpay.ReceivableParams{
					AccountID: s.accounts[0], Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("1"), LegalNumber: strconv.Itoa(serial),
				}))
			}},
			contender{do: func() { must(c.Receivables.Get(ctx, id)) }},
			contender{do: func() {
				for _, err := range c.Receivables.List(ctx, maxpay.ReceivableFilter{}) {
					check(err)
					break
				}
			}})
		row("%d | %s | %s | %s", held, round(timings[0].each), round(timings[1].each), round(timings[2].each))
		s.Close()
	}
}

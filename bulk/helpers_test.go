package bulk_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const kiosk, club = "30712345671", "30700001128"

// today is the day on which a synctest bubble starts.
var today = maxpay.MustParseDate("2000-01-01")

type world struct {
	*testing.T
	fake *maxpaytest.Server
}

func inBubble(t *testing.T, test func(world), opts ...maxpaytest.Option) {
	synctest.Test(t, func(t *testing.T) {
		fake := maxpaytest.New(opts...)
		defer fake.Close()
		test(world{t, fake})
	})
}

func invoice(legalNumber, amount string) bulk.Document {
	return bulk.Document{
		LegalNumber: legalNumber, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount(amount),
		TaxID: kiosk, BusinessName: "Kiosco Sur SRL", IssueDate: today,
	}
}

func note(legalNumber, amount, parent string) bulk.Document {
	d := invoice(legalNumber, amount)
	d.Type, d.ParentLegalNumber = maxpay.CreditNote, parent
	return d
}

func with(d bulk.Document, change func(*bulk.Document)) bulk.Document {
	change(&d)
	return d
}

func taxID(n int) string { return fmt.Sprint(30_000_000_000 + n) }

// invoices makes n documents for so many buyers.
func invoices(n, buyers int) []bulk.Document {
	docs := make([]bulk.Document, n)
	for i := range docs {
		docs[i] = invoice(fmt.Sprintf("FA-0001-%08d", i+1), fmt.Sprintf("%d.%02d", i+1, i%100))
		docs[i].TaxID = taxID(i % buyers)
	}
	return docs
}

func (w world) account(taxID, branch string) int64 {
	client := w.fake.SeedClient(maxpaytest.Client{BusinessName: "Cliente", TaxID: taxID, BranchExternalCode: branch})
	return w.fake.SeedAccount(maxpaytest.Account{ClientID: client.ID}).ID
}

func (w world) stored(account int64, legalNumber string, amount maxpaytest.Cents, age time.Duration) int64 {
	return w.fake.SeedReceivable(maxpaytest.Receivable{
		AccountID: account, LegalNumber: legalNumber, Amount: amount, CreationDate: w.fake.Now().Add(-age),
	}).ID
}

func (w world) upload(opts bulk.Options, docs ...bulk.Document) *bulk.Result {
	w.Helper()
	result, err := bulk.Upload(w.Context(), w.fake.Client(), docs, opts)
	require.NoError(w, err)
	return result
}

// expect uploads docs, and checks each row's outcome and reason code.
func (w world) expect(want []string, docs ...bulk.Document) *bulk.Result {
	w.Helper()
	result := w.upload(bulk.Options{}, docs...)
	assert.Equal(w, want, outcomes(result))
	return result
}

func outcomes(result *bulk.Result) (all []string) {
	for _, row := range result.Rows {
		if all = append(all, string(row.Outcome)); row.Reason != nil {
			all[len(all)-1] += " " + row.Reason.Code
		}
	}
	return all
}

// holdsExactly checks the fake's own ledger against docs.
func (w world) holdsExactly(docs []bulk.Document) {
	w.Helper()
	want, got := map[string]int64{}, map[string]int64{}
	for _, d := range docs {
		want[d.LegalNumber] = d.Amount.Abs().Cents()
	}
	ledger := w.fake.Receivables()
	for _, r := range ledger {
		got[r.LegalNumber] = int64(r.Amount)
	}
	assert.Len(w, ledger, len(docs))
	assert.Equal(w, want, got)
}

func (w world) writes() (n int) {
	for _, r := range w.fake.Requests() {
		if r.Method != http.MethodGet && r.Path != "/v1/auth/login" {
			n++
		}
	}
	return n
}

const day = 24 * time.Hour

// crowd stores more receivables, all a stranger's, than an upload would read without narrowing its lists.
func (w world) crowd(age time.Duration) {
	account := w.account("30999999990", "")
	for range 2500 {
		w.fake.SeedReceivable(maxpaytest.Receivable{
			AccountID: account, Amount: 1, IssueDate: today.AddDays(-500).String(), CreationDate: w.fake.Now().Add(-age),
		})
	}
}

// onEveryServer runs a test against each way in which an upload reads the server.
func onEveryServer(t *testing.T, test func(world)) {
	for name, fill := range map[string]func(world){
		"read whole":      func(world) {},
		"read by date":    func(w world) { w.crowd(400 * day) },
		"read by account": func(w world) { w.crowd(day) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				fill(w)
				test(w)
			})
		})
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// clientThrough returns a client whose requests go to intercept, which may pass them on to the fake.
func (w world) clientThrough(intercept func(r *http.Request, fake http.RoundTripper) (*http.Response, error)) *maxpay.Client {
	cfg := w.fake.Config()
	cfg.MaxRetryAfter = 0 // the SDK's default
	fake := cfg.HTTPClient.Transport
	cfg.HTTPClient = &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) { return intercept(r, fake) })}
	client, err := maxpay.New(cfg)
	require.NoError(w, err)
	return client
}

// uploadAround is upload, with something else happening between its plan and its first receivable.
func (w world) uploadAround(meanwhile func(), opts bulk.Options, docs ...bulk.Document) *bulk.Result {
	w.Helper()
	var once sync.Once
	opts.Progress = func(p bulk.Progress) {
		if p.Stage == bulk.Sending {
			once.Do(meanwhile)
		}
	}
	return w.upload(opts, docs...)
}

// patientClient has the SDK's default waits, where the fake's own client has short ones.
func (w world) patientClient() *maxpay.Client {
	cfg := w.fake.Config()
	cfg.MinBackoff, cfg.MaxBackoff = 0, 0
	client, err := maxpay.New(cfg)
	require.NoError(w, err)
	return client
}

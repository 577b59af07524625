package bulk_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func customer(code, taxID string) bulk.Customer {
	return bulk.Customer{Code: code, TaxID: taxID, BusinessName: "Cliente " + taxID}
}

func branchCustomer(code, taxID, branch string) bulk.Customer {
	c := customer(code, taxID)
	c.BranchCode, c.HeadOffice = branch, branch == ""
	return c
}

func customerList(n int) (list []bulk.Customer) {
	for i := range n {
		list = append(list, customer(fmt.Sprintf("%05d", i+1), taxID(i)))
	}
	return list
}

func customerOutcomes(result *bulk.CustomerResult) (all []string) {
	for _, row := range result.Rows {
		text := string(row.Outcome)
		if row.Reason != nil {
			text += " " + row.Reason.Code
		}
		all = append(all, text)
	}
	return all
}

func (w world) ensureCustomers(opts bulk.CustomerOptions, list ...bulk.Customer) *bulk.CustomerResult {
	w.Helper()
	result, err := bulk.EnsureCustomers(w.Context(), w.fake.Client(), list, opts)
	require.NoError(w, err)
	return result
}

func (w world) expectCustomers(want []string, list ...bulk.Customer) *bulk.CustomerResult {
	w.Helper()
	result := w.ensureCustomers(bulk.CustomerOptions{}, list...)
	assert.Equal(w, want, customerOutcomes(result))
	return result
}

// codedAccount stores a client and its account, and returns the account.
func (w world) codedAccount(code, taxID, branch, name string) int64 {
	client := w.fake.SeedClient(maxpaytest.Client{ExternalID: code, TaxID: taxID, BranchExternalCode: branch, BusinessName: name})
	return w.fake.SeedAccount(maxpaytest.Account{ClientID: client.ID}).ID
}

// holdsCustomers checks that the fake has one client, with its code, and one account for each.
func (w world) holdsCustomers(list []bulk.Customer) {
	w.Helper()
	var want, got []string
	for _, c := range list {
		want = append(want, c.TaxID+c.BranchCode+" "+c.Code)
	}
	for _, c := range w.fake.Clients() {
		got = append(got, c.TaxID+c.BranchExternalCode+" "+c.ExternalID)
	}
	assert.ElementsMatch(w, want, got)
	assert.Len(w, w.fake.Accounts(), len(list))
}

func TestCustomersGetOneClientAndCVUHoweverOftenTheyAreSent(t *testing.T) {
	inBubble(t, func(w world) {
		person := bulk.Customer{Code: "7", TaxID: "20-12345678-6", BusinessName: "Persona", DocumentType: maxpay.CUIL, Email: "a@sur.example; b@sur.example"}
		noEmail := customer("", club)
		noEmail.Email = "no tiene"
		list := []bulk.Customer{person, noEmail, branchCustomer("1", kiosk, ""), branchCustomer("1", kiosk, "N"), branchCustomer("2", kiosk, "S")}
		want := []string{"created", "created bad-email", "created", "created", "created"}

		dry := w.ensureCustomers(bulk.CustomerOptions{DryRun: true}, list...)
		assert.Equal(w, want, customerOutcomes(dry))
		assert.Equal(w, []int{5, 5, 0}, []int{dry.NewClients, dry.NewAccounts, w.writes()})

		first := w.expectCustomers(want, list...)
		writes := w.writes()
		w.fake.Advance(25 * time.Hour)
		again := w.expectCustomers([]string{"unchanged", "unchanged", "unchanged", "unchanged", "unchanged"}, list...)
		assert.Equal(w, writes, w.writes())
		cvus := map[string]bool{}
		for i, row := range first.Rows {
			cvus[row.Account.CVU] = true
			assert.NotEmpty(w, row.Account.Alias)
			assert.Equal(w, row.Account.CVU, again.Rows[i].Account.CVU)
		}
		assert.Len(w, cvus, 5)
		stored, err := w.fake.Client().Clients.Get(w.Context(), first.Rows[0].ClientID)
		require.NoError(w, err)
		assert.Equal(w, maxpay.ClientRecord{ID: stored.ID, ExternalID: "7", TaxID: "20123456786", BusinessName: "Persona", DocumentType: maxpay.CUIL, Email: "a@sur.example"}, *stored)
		assert.Equal(w, "20-12345678-6", list[0].TaxID)
	}, maxpaytest.WithProvisioningDelay(3*time.Second))
}

func TestCustomersThatWriteNothing(t *testing.T) {
	for name, c := range map[string]struct {
		list []bulk.Customer
		want []string
	}{
		"one code on two CUITs":    {[]bulk.Customer{customer("1", taxID(1)), customer("1", taxID(2))}, []string{"conflict code-on-two-cuits", "conflict code-on-two-cuits"}},
		"two codes on one CUIT":    {[]bulk.Customer{customer("1", taxID(1)), customer("2", taxID(1))}, []string{"conflict two-codes", "conflict two-codes"}},
		"another code is stored":   {[]bulk.Customer{customer("102", kiosk)}, []string{"conflict other-code"}},
		"the code is another's":    {[]bulk.Customer{customer("0101", taxID(1))}, []string{"conflict code-on-two-cuits"}},
		"the code lost its zeros":  {[]bulk.Customer{customer("101", kiosk)}, []string{"unchanged code-spelling"}},
		"a repeat":                 {[]bulk.Customer{customer("", kiosk), customer("0101", kiosk)}, []string{"skipped repeated", "unchanged"}},
		"a disabled account":       {[]bulk.Customer{customer("9", club)}, []string{"rejected account-disabled"}},
		"branches that none names": {[]bulk.Customer{customer("9", taxID(9))}, []string{"rejected several-accounts"}},
		"no name, or no CUIT":      {[]bulk.Customer{{TaxID: taxID(1)}, customer("1", ""), customer("2", "12")}, []string{"rejected no-business-name", "skipped no-buyer", "rejected bad-tax-id"}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				w.codedAccount("0101", kiosk, "", "Kiosco")
				w.account(taxID(9), "N")
				w.account(taxID(9), "S")
				disabled := w.fake.SeedClient(maxpaytest.Client{TaxID: club, BusinessName: "Club"})
				w.fake.SeedAccount(maxpaytest.Account{ClientID: disabled.ID, Status: "DISABLED"})
				for _, row := range w.expectCustomers(c.want, c.list...).Rows {
					assert.Equal(w, row.Outcome == bulk.Unchanged, row.Account != nil)
				}
				assert.Zero(w, w.writes())
			})
		})
	}
}

func TestAStoredClientGetsItsCodeAndKeepsTheRest(t *testing.T) {
	for put, want := range map[maxpaytest.Put]string{
		maxpaytest.PutReplaces: "created code-added", maxpaytest.PutMerges: "created code-added",
		maxpaytest.PutRefused: "conflict code-refused", maxpaytest.PutIgnored: "conflict code-ignored",
	} {
		inBubble(t, func(w world) {
			stored := w.fake.SeedClient(maxpaytest.Client{TaxID: kiosk, BusinessName: "Kiosco", Email: "a@sur.example"})
			account := w.fake.SeedAccount(maxpaytest.Account{ClientID: stored.ID})
			result := w.expectCustomers([]string{want}, customer("101", kiosk))
			assert.Equal(w, account.CVU, result.Rows[0].Account.CVU)
			if strings.HasPrefix(want, "created") {
				stored.ExternalID = "101"
				assert.Equal(w, 1, result.NewCodes)
			}
			assert.Equal(w, []maxpaytest.Client{stored}, w.fake.Clients())
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{Put: put}))
	}
}

func TestOfACUITAndACUILWithOneNumberTheOneWithAnAccountIsUsed(t *testing.T) {
	inBubble(t, func(w world) {
		var list []bulk.Customer
		for i := range 20 {
			w.fake.SeedClient(maxpaytest.Client{TaxID: taxID(i), BusinessName: "Persona", DocumentType: "CUIL"})
			w.account(taxID(i), "")
			list = append(list, branchCustomer("", taxID(i), ""))
		}
		w.ensureCustomers(bulk.CustomerOptions{}, list...)
		assert.Zero(w, w.writes())
	})
}

func TestACustomerWithNoCVUYetNeedsAnotherRun(t *testing.T) {
	inBubble(t, func(w world) {
		w.expectCustomers([]string{"unknown account-provisioning"}, customer("1", kiosk))
		w.fake.Advance(time.Hour)
		assert.NotEmpty(w, w.expectCustomers([]string{"unchanged"}, customer("1", kiosk)).Rows[0].Account.CVU)

		w.fake.FailNextProvisioning()
		failed := w.ensureCustomers(bulk.CustomerOptions{CVUWait: time.Hour}, customer("2", club))
		assert.Equal(w, []string{"rejected account-disabled"}, customerOutcomes(failed))
		assert.Nil(w, failed.Rows[0].Account)
	}, maxpaytest.WithProvisioningDelay(10*time.Minute))
}

func TestWhatAnotherWriterDoesAfterThePlanIsNoticed(t *testing.T) {
	seed := func(c maxpaytest.Client) func(world) {
		c.BusinessName = "Otro"
		return func(w world) { w.fake.SeedClient(c) }
	}
	for want, meanwhile := range map[string]func(world){
		"created":                    seed(maxpaytest.Client{TaxID: kiosk}),
		"conflict other-code":        seed(maxpaytest.Client{TaxID: kiosk, ExternalID: "2"}),
		"conflict code-on-two-cuits": seed(maxpaytest.Client{TaxID: club, ExternalID: "1"}),
		"conflict stored-twice":      seed(maxpaytest.Client{TaxID: kiosk, DocumentType: "CUIL"}),
	} {
		inBubble(t, func(w world) {
			result := w.ensureCustomers(bulk.CustomerOptions{Progress: atStage(bulk.Accounts, func() { meanwhile(w) })}, customer("1", kiosk))
			assert.Equal(w, []string{want}, customerOutcomes(result))
		})
	}
	inBubble(t, func(w world) {
		w.account(kiosk, "")
		setCode := func() {
			_, err := w.fake.Client().Clients.Update(w.Context(), w.fake.Clients()[0].ID, maxpay.ClientParams{ExternalID: "2"})
			assert.NoError(w, err)
		}
		result := w.ensureCustomers(bulk.CustomerOptions{Progress: atStage(bulk.Codes, setCode)}, customer("1", kiosk))
		assert.Equal(w, []string{"conflict other-code"}, customerOutcomes(result))
		assert.Equal(w, "2", w.fake.Clients()[0].ExternalID)
	})
}

func atStage(stage bulk.Stage, do func()) func(bulk.Progress) {
	var once sync.Once
	return func(p bulk.Progress) {
		if p.Stage == stage {
			once.Do(do)
		}
	}
}

func TestCustomersBesideOtherWritersUnderEveryBehavior(t *testing.T) {
	for _, named := range maxpaytest.Behaviors() {
		behavior := named.Behavior
		t.Run(named.Name, func(t *testing.T) {
			inBubble(t, func(w world) {
				list, docs := customerList(8), invoices(8, 8)
				var writers sync.WaitGroup
				// Each may fail, by the faults; the ledger is what counts.
				for range 2 {
					writers.Go(func() { _, _ = bulk.EnsureCustomers(w.Context(), w.fake.Client(), list, bulk.CustomerOptions{}) })
				}
				writers.Go(func() { _, _ = bulk.Upload(w.Context(), w.fake.Client(), docs, bulk.Options{}) })
				for _, c := range list {
					writers.Go(func() {
						_, _, _ = w.fake.Client().Accounts.EnsureForClient(w.Context(), maxpay.ClientParams{TaxID: c.TaxID, BusinessName: "Otro"})
					})
				}
				writers.Wait()
				w.fake.SetChaos(maxpaytest.Chaos{})
				for i, row := range w.ensureCustomers(bulk.CustomerOptions{}, list...).Rows {
					assert.NotEmpty(w, row.Account.CVU)
					if row.Outcome == bulk.Conflict && (behavior.Put == maxpaytest.PutRefused || behavior.Put == maxpaytest.PutIgnored) {
						list[i].Code = ""
					}
				}
				w.holdsCustomers(list)
			}, maxpaytest.WithBehavior(behavior), maxpaytest.WithLatency(10*time.Millisecond), maxpaytest.WithChaos(maxpaytest.Chaos{Seed: 3, Rate: 0.1}))
		})
	}
}

func TestCustomersStoppedAtAnyRequestAreFinishedByTheNextRun(t *testing.T) {
	for last := int64(1); last <= 24; last++ {
		inBubble(t, func(w world) {
			list := customerList(3)
			w.account(list[0].TaxID, "")
			ctx, cancel := context.WithCancel(w.Context())
			defer cancel()
			var requests atomic.Int64
			client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
				resp, err := fake.RoundTrip(r)
				if requests.Add(1) != last || err != nil {
					return resp, err
				}
				cancel()
				_ = resp.Body.Close()
				return nil, context.Canceled
			})
			stopped, err := bulk.EnsureCustomers(ctx, client, list, bulk.CustomerOptions{})
			for i, row := range w.ensureCustomers(bulk.CustomerOptions{}, list...).Rows {
				if stopped.Rows[i].Outcome == bulk.Created {
					assert.Equal(w, bulk.Unchanged, row.Outcome)
				} else {
					assert.Contains(w, []bulk.Outcome{bulk.Unknown, bulk.NotAttempted}, stopped.Rows[i].Outcome)
					assert.ErrorIs(w, err, context.Canceled)
				}
			}
			w.holdsCustomers(list)
		})
	}
}

func TestARepeatOfTenThousandCustomersCostsOnlyTheListings(t *testing.T) {
	inBubble(t, func(w world) {
		list := customerList(10_000)
		for _, c := range list {
			w.codedAccount(c.Code, c.TaxID, "", c.BusinessName)
		}
		result := w.ensureCustomers(bulk.CustomerOptions{}, list...)
		assert.Equal(w, len(list), result.Summary(1).Counts[bulk.Unchanged])
		assert.Equal(w, 1+3+50+50, w.fake.Stats().Requests, "the login, three counts, and the pages of accounts and of clients")
	})
}

package bulk

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// taxpayer is what the server has for one CUIT.
type taxpayer struct {
	accounts []*maxpay.Account // in pesos
	clients  []*maxpay.ClientRecord
	// branched says that the documents tell its branches apart, so one that names none is for the head office.
	branched bool
}

// fewLookups is how many look-ups are not worth a count to avoid.
const fewLookups = 2

// findAccounts returns accounts by id, the given ones among them, and fills in the
// taxpayers'. Each status is listed whole or by CUIT, whichever takes fewer requests.
func (u *upload) findAccounts(ctx context.Context, ids []int64, taxpayers map[string]*taxpayer) map[int64]*maxpay.Account {
	var mu sync.Mutex
	byID := map[int64]*maxpay.Account{}
	add := func(a *maxpay.Account) {
		mu.Lock()
		defer mu.Unlock()
		byID[a.ID] = a
	}

	// In the order in which an account goes through them, so that one which moves on meanwhile is still seen.
	for _, status := range []maxpay.AccountStatus{maxpay.AccountProvisioning, maxpay.AccountActive, maxpay.AccountDisabled} {
		taxIDs := u.narrowOrWhole(slices.Collect(maps.Keys(taxpayers)), len(ids), func() (int, error) {
			return u.client.Accounts.Count(ctx, maxpay.AccountFilter{Status: status})
		})
		each(ctx, len(taxIDs), func(i int) {
			for a, err := range u.client.Accounts.List(ctx, maxpay.AccountFilter{Status: status, ClientTaxID: taxIDs[i], ExpandOwner: true}) {
				if err == nil {
					add(a)
				} else if status != maxpay.AccountProvisioning || unlessUncounted(err) != nil { // that list drains as it is read
					u.stop(err)
				}
			}
		})
	}
	unseen := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return byID[id] != nil })
	each(ctx, len(unseen), func(i int) {
		a, err := u.client.Accounts.GetWithOwner(ctx, unseen[i])
		absent := statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusForbidden
		if (!absent || denied(err) || fromProxy(err)) && u.must(err) {
			add(a)
		}
	})

	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if a, t := byID[id], taxpayers[byID[id].ClientTaxID()]; t != nil && a.Currency == pesos {
			t.accounts = append(t.accounts, a)
		}
	}
	return byID
}

// findClients is needed where the accounts do not say all: those of a single owner do not show its branch.
func (u *upload) findClients(ctx context.Context, taxpayers map[string]*taxpayer) {
	var taxIDs []string
	for taxID, t := range taxpayers {
		if t.branched || len(t.accounts) == 0 {
			taxIDs = append(taxIDs, taxID)
		}
	}
	taxIDs = u.narrowOrWhole(taxIDs, 0, func() (int, error) { return u.client.Clients.Count(ctx, maxpay.ClientFilter{}) })
	each(ctx, len(taxIDs), func(i int) {
		for c, err := range u.client.Clients.List(ctx, maxpay.ClientFilter{TaxID: taxIDs[i]}) {
			if u.must(err) && taxpayers[c.TaxID] != nil {
				taxpayers[c.TaxID].clients = append(taxpayers[c.TaxID].clients, c)
			}
		}
	})
}

// narrowOrWhole returns the tax ids to filter a list by: those given, none if the
// list is empty, or just "" if reading it whole is cheaper than them and so many other look-ups.
func (u *upload) narrowOrWhole(taxIDs []string, others int, count func() (int, error)) []string {
	n := len(taxIDs) + others
	if n <= fewLookups {
		return taxIDs
	}
	switch total, err := count(); {
	case !u.listingIsCheaper(total, err, n):
		return taxIDs
	case total == 0:
		return nil
	}
	return []string{""}
}

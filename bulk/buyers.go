package bulk

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	maxpay "github.com/maxpaygo/maxpay-go"
)

type buyerKey struct {
	accountID     int64
	taxID, branch string
}

func keyOf(d *Document) buyerKey { return buyerKey{d.AccountID, d.TaxID, d.BranchCode} }

// buyer is whom some rows are billed to, as they name it.
type buyer struct {
	buyerKey
	// accounts are all those on which its documents may be stored already.
	accounts []*maxpay.Account
	// account takes its new documents. If it is nil and there is no obstacle, it has to be created.
	account  *maxpay.Account
	clientID int64
	obstacle *Reason
	outcome  Outcome // of the rows that the obstacle stops
}

func (b *buyer) block(outcome Outcome, obstacle *Reason) { b.outcome, b.obstacle = outcome, obstacle }

func (b *buyer) owned(accountID int64) *maxpay.Account {
	for _, a := range b.accounts {
		if a.ID == accountID {
			return a
		}
	}
	return nil
}

// choose settles on the one account that is not disabled.
func (b *buyer) choose() {
	var live []string
	for _, a := range b.accounts {
		if a.Status != maxpay.AccountDisabled {
			live, b.account = append(live, strconv.FormatInt(a.ID, 10)), a
		}
	}
	switch {
	case len(live) > 1:
		b.account = nil
		b.block(Rejected, severalAccounts.with(b.taxID, strings.Join(live, ", ")))
	case len(live) == 0 && len(b.accounts) > 0:
		b.block(Rejected, disabledAccount.with(b.accounts[0].ID))
	}
}

func (u *upload) groupBuyers() {
	index := map[buyerKey]*buyer{}
	for i, d := range u.open() {
		b := index[keyOf(d)]
		if b == nil {
			b = &buyer{buyerKey: keyOf(d)}
			index[b.buyerKey], u.buyers = b, append(u.buyers, b)
		}
		u.items[i].buyer = b
	}
}

// taxpayer is what the server has for one CUIT.
type taxpayer struct {
	accounts []*maxpay.Account
	clients  []*maxpay.ClientRecord
	// branched says that the documents name branches of it, so one that names none is for the head office.
	branched bool
}

// findBuyers gives each buyer the accounts and the client that it has on the server.
func (u *upload) findBuyers(ctx context.Context) {
	taxpayers := map[string]*taxpayer{}
	var ids []int64
	for _, b := range u.buyers {
		if b.accountID != 0 {
			ids = append(ids, b.accountID)
			continue
		}
		if taxpayers[b.taxID] == nil {
			taxpayers[b.taxID] = new(taxpayer)
		}
		taxpayers[b.taxID].branched = taxpayers[b.taxID].branched || b.branch != ""
	}
	byID := u.findAccounts(ctx, ids, taxpayers)
	if ctx.Err() != nil {
		return
	}

	for _, b := range u.buyers {
		if b.accountID == 0 {
			b.adopt(taxpayers[b.taxID])
		} else if a := byID[b.accountID]; a == nil {
			b.block(Rejected, noSuchAccount.with(b.accountID))
		} else if owner := a.ClientTaxID(); b.taxID != "" && owner != "" && owner != b.taxID {
			b.block(Rejected, foreignAccount.with(b.accountID, owner, b.taxID))
		} else {
			b.accounts = []*maxpay.Account{a}
		}
		b.choose()
	}
}

func (b *buyer) adopt(t *taxpayer) {
	for _, c := range t.clients {
		if c.BranchExternalCode == b.branch {
			b.clientID = c.ID
		}
	}
	for _, a := range t.accounts {
		if a.Currency == pesos && (!t.branched || a.ClientID() == b.clientID) {
			b.accounts = append(b.accounts, a)
		}
	}
}

// needsClients is false if the accounts say all: those of a single owner do not show its branch.
func (t *taxpayer) needsClients() bool {
	return t.branched || !slices.ContainsFunc(t.accounts, func(a *maxpay.Account) bool { return a.Currency == pesos })
}

// findAccounts returns the accounts with the given ids and fills in the
// taxpayers, from the whole list or one by one, whichever takes fewer requests.
func (u *upload) findAccounts(ctx context.Context, ids []int64, taxpayers map[string]*taxpayer) map[int64]*maxpay.Account {
	const otherStatuses = 3 // the count, and a page each for the accounts that are not active
	byID := map[int64]*maxpay.Account{}
	taxIDs := slices.Collect(maps.Keys(taxpayers))

	if n := len(ids) + len(taxIDs) - otherStatuses; n > 0 {
		if total, err := u.client.Accounts.Count(ctx, maxpay.AccountFilter{}); u.listingIsCheaper(total, err, n) {
			accounts, err := u.client.Accounts.ListAll(ctx, maxpay.AccountFilter{ExpandOwner: true})
			if u.must(unlessUncounted(err)); err == nil {
				for _, a := range accounts {
					byID[a.ID] = a
					if t := taxpayers[a.ClientTaxID()]; t != nil {
						t.accounts = append(t.accounts, a)
					}
				}
				u.findClients(ctx, taxpayers)
				return byID
			}
		}
	}

	var mu sync.Mutex
	each(ctx, len(ids), func(i int) {
		a, err := u.client.Accounts.GetWithOwner(ctx, ids[i])
		if status := statusOf(err); status == http.StatusNotFound || (status == http.StatusForbidden && !denied(err)) || !u.must(err) {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		byID[ids[i]] = a
	})
	each(ctx, len(taxIDs), func(i int) { u.findTaxpayer(ctx, taxIDs[i], taxpayers[taxIDs[i]]) })
	return byID
}

// findTaxpayer takes one request in the usual case, a CUIT with an active account.
func (u *upload) findTaxpayer(ctx context.Context, taxID string, t *taxpayer) {
	for a, err := range u.client.Accounts.List(ctx, maxpay.AccountFilter{ClientTaxID: taxID}) {
		if u.must(err) {
			t.accounts = append(t.accounts, a)
		}
	}
	if !t.needsClients() {
		return
	}
	if u.listClients(ctx, taxID, map[string]*taxpayer{taxID: t}); len(t.clients) > 0 {
		var err error
		t.accounts, err = u.client.Accounts.FindByTaxID(ctx, taxID)
		u.must(err)
	}
}

func (u *upload) findClients(ctx context.Context, taxpayers map[string]*taxpayer) {
	var wanted []string
	for taxID, t := range taxpayers {
		if t.needsClients() {
			wanted = append(wanted, taxID)
		}
	}
	if len(wanted) > 1 {
		if total, err := u.client.Clients.Count(ctx, maxpay.ClientFilter{}); u.listingIsCheaper(total, err, len(wanted)) {
			wanted = []string{""}
		}
	}
	each(ctx, len(wanted), func(i int) { u.listClients(ctx, wanted[i], taxpayers) })
}

func (u *upload) listClients(ctx context.Context, taxID string, taxpayers map[string]*taxpayer) {
	for c, err := range u.client.Clients.List(ctx, maxpay.ClientFilter{TaxID: taxID}) {
		if u.must(err) && taxpayers[c.TaxID] != nil {
			taxpayers[c.TaxID].clients = append(taxpayers[c.TaxID].clients, c)
		}
	}
}

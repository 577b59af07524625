package bulk

import (
	"strconv"
	"strings"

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
	// accounts are those that its documents may rightly be on, and taxIDAccounts every account of its CUIT.
	accounts, taxIDAccounts []*maxpay.Account
	// account takes its new documents. If it is nil and there is no obstacle, it has to be created.
	account  *maxpay.Account
	clientID int64
	branched bool // its rows say which branch, or that there is none
	obstacle *Reason
	outcome  Outcome // of the rows that the obstacle stops
}

func (b *buyer) block(outcome Outcome, obstacle *Reason) { b.outcome, b.obstacle = outcome, obstacle }

func (b *buyer) owned(accountID int64) *maxpay.Account { return findAccount(b.accounts, accountID) }

func findAccount(accounts []*maxpay.Account, id int64) *maxpay.Account {
	for _, a := range accounts {
		if a.ID == id {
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
	for d := range u.sought() {
		b := index[keyOf(d)]
		if b == nil {
			b = &buyer{buyerKey: keyOf(d)}
			index[b.buyerKey], u.buyers = b, append(u.buyers, b)
		}
		b.branched = b.branched || b.branch != "" || d.HeadOffice
	}
	for i := range u.Rows { // a rejected invoice needs its buyer too, as a note may name it
		u.items[i].buyer = index[keyOf(u.Rows[i].Document)]
	}
}

// resolve gives the buyer the accounts and the client that it has on the server.
func (b *buyer) resolve(dir directory) {
	named := dir.accounts[b.accountID]
	switch {
	case b.accountID == 0:
		b.adopt(dir.taxpayers[b.taxID])
	case named == nil:
		b.block(Rejected, noSuchAccount.with(b.accountID))
	case b.taxID != "" && named.ClientTaxID() != "" && named.ClientTaxID() != b.taxID:
		b.block(Rejected, foreignAccount.with(b.accountID, named.ClientTaxID(), b.taxID))
	default:
		b.accounts = []*maxpay.Account{named}
		b.taxIDAccounts = b.accounts
	}
	b.choose()
}

func (b *buyer) adopt(t *taxpayer) {
	for _, c := range t.clients {
		if c.BranchExternalCode == b.branch {
			b.clientID = c.ID
		}
	}
	if t.incomplete {
		b.block(NotAttempted, unprovenAccounts.with(b.taxID))
	}
	b.taxIDAccounts = t.accounts
	for _, a := range t.accounts {
		if !t.branched || a.ClientID() == b.clientID {
			b.accounts = append(b.accounts, a)
		}
	}
}

package bulk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// buyerKey names a buyer by its account's id or, if that is not set, by its tax id and branch.
type buyerKey struct {
	accountID     int64
	taxID, branch string
	// code stands in for the tax id until that has been looked up.
	code string
}

func keyOf(d *Document) buyerKey {
	return buyerKey{d.AccountID, d.TaxID, d.BranchCode, d.buyerCode()}
}

func keyOfClient(c *maxpay.ClientRecord) buyerKey {
	return buyerKey{taxID: c.TaxID, branch: c.BranchExternalCode}
}

// buyer is whom some rows are billed to.
type buyer struct {
	buyerKey
	// branched says that its rows name a branch, or say that there is none.
	branched bool
	// needsAccount says that it is to get an account if it has none, and details describe its client for that.
	needsAccount bool
	details      maxpay.ClientParams

	// client is nil if the buyer has none, and may be if it has an account.
	client *maxpay.ClientRecord
	// accounts are those that its documents may rightly be on, and taxIDAccounts every account of its CUIT.
	accounts, taxIDAccounts []*maxpay.Account
	// account takes its new documents. If it is nil and there is no obstacle, it has to be created.
	account *maxpay.Account
	// obstacle is how its unsent rows end, or nil if they can be sent.
	obstacle *verdict
	// failure is how the write of its client or account ended, if that is the obstacle.
	failure *verdict
}

// assignBuyers gives the steps their buyers, and returns those.
func assignBuyers(steps []*step) []*buyer {
	var buyers []*buyer
	byKey := map[buyerKey]*buyer{}
	for _, st := range xslices.Filter(steps, (*step).isWanted) {
		key := keyOf(st.Document)
		if byKey[key] == nil {
			byKey[key] = &buyer{buyerKey: key}
			buyers = append(buyers, byKey[key])
		}
		b := byKey[key]
		b.branched = b.branched || b.branch != "" || st.Document.HeadOffice
		if !st.findOnly && !st.isNote() {
			b.needsAccount = true
			b.describe(st.Document)
		}
	}
	for _, st := range steps { // a rejected invoice needs its buyer too, as a note may name it
		st.buyer = byKey[keyOf(st.Document)]
	}
	return buyers
}

// describe adds what a row says of the buyer, and earlier rows did not.
func (b *buyer) describe(d *Document) {
	p := &b.details
	if p.BusinessName == "" {
		p.BusinessName, p.DocumentType = strings.TrimSpace(d.BusinessName), d.DocumentType
	}
	if b.branch != "" {
		p.BranchDescription = cmp.Or(p.BranchDescription, strings.TrimSpace(d.BranchDescription))
		p.BranchReferenceAddress = cmp.Or(p.BranchReferenceAddress, strings.TrimSpace(d.BranchAddress))
	}
}

// clientParams is the client to create. Max Pay requires a branch's description and address.
func (b *buyer) clientParams() maxpay.ClientParams {
	p := b.details
	p.TaxID, p.BranchExternalCode = b.taxID, b.branch
	p.BranchDescription = cmp.Or(p.BranchDescription, b.branch)
	p.BranchReferenceAddress = cmp.Or(p.BranchReferenceAddress, b.branch)
	return p
}

func (b *buyer) block(outcome Outcome, reason *Reason) { b.obstacle = &verdict{outcome, reason} }

func (b *buyer) lacksClient() bool { return b.client == nil }

func (b *buyer) awaitsCVU() bool {
	return b.obstacle == nil && b.account != nil && b.account.Status != maxpay.AccountActive
}

func (b *buyer) addAccount(a *maxpay.Account) {
	b.account = a
	b.accounts = append(b.accounts, a)
	b.taxIDAccounts = append(b.taxIDAccounts, a)
}

// resolve gives the buyer the accounts and the client that it has in the directory, or an obstacle.
func (b *buyer) resolve(dir directory) {
	named := dir.accounts[b.accountID]
	switch {
	case b.accountID == 0:
		b.client = dir.clients[b.buyerKey]
		b.resolveByTaxID(dir.taxpayers[b.taxID])
	case named == nil:
		b.block(Rejected, outcome.Fill(noSuchAccount, b.accountID))
	case b.taxID != "" && named.ClientTaxID() != "" && named.ClientTaxID() != b.taxID:
		b.block(Rejected, outcome.Fill(foreignAccount, b.accountID, named.ClientTaxID(), b.taxID))
	default:
		b.accounts, b.taxIDAccounts = []*maxpay.Account{named}, []*maxpay.Account{named}
	}

	live := xslices.Filter(b.accounts, func(a *maxpay.Account) bool { return a.Status != maxpay.AccountDisabled })
	switch {
	case len(live) == 1:
		b.account = live[0]
	case len(live) > 1:
		b.block(Rejected, outcome.Fill(severalAccounts, b.taxID, joinIDs(live)))
	case len(b.accounts) > 0:
		b.block(Rejected, outcome.Fill(disabledAccount, b.accounts[0].ID))
	case b.obstacle == nil && b.needsAccount && b.lacksClient() && b.details.BusinessName == "":
		b.block(Rejected, outcome.Fill(namelessClient, b.taxID))
	}
}

func (b *buyer) resolveByTaxID(t *taxpayer) {
	if t.incomplete {
		b.block(NotAttempted, outcome.Fill(unprovenAccounts, b.taxID))
	}
	b.taxIDAccounts = slices.Clone(t.accounts)
	b.accounts = xslices.Filter(t.accounts, func(a *maxpay.Account) bool {
		return !t.branched || (b.client != nil && a.ClientID() == b.client.ID)
	})
}

func findAccount(accounts []*maxpay.Account, id int64) *maxpay.Account {
	return find(accounts, func(a *maxpay.Account) bool { return a.ID == id })
}

func joinIDs(accounts []*maxpay.Account) string {
	ids := xslices.Map(accounts, func(a *maxpay.Account) string { return strconv.FormatInt(a.ID, 10) })
	return strings.Join(ids, ", ")
}

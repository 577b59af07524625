package export

import (
	"context"
	"iter"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// party is a customer, or a transfer's recipient.
type party struct{ taxID, name string }

// newParty spells a CUIT as filters do, and keeps any other id as it is.
func newParty(taxID, name string) party {
	if digits, err := maxpay.NormalizeTaxID(taxID); err == nil {
		taxID = digits
	}
	return party{taxID, name}
}

// customerOf is nobody for an account that only an associate owns, since it serves several clients.
func customerOf(a *maxpay.Account) party {
	if a.Owner.Type == maxpay.OwnerClient {
		return newParty(a.Owner.TaxID, a.Owner.DisplayName)
	}
	return newParty(a.Owner.Client.TaxID, a.Owner.Client.DisplayName)
}

// listAccounts yields each account once. The server lists one status at a time, so they are
// read in the order in which an account goes through them: one that moves on is still seen.
func listAccounts(ctx context.Context, c *maxpay.Client, f Filter) iter.Seq2[*maxpay.Account, error] {
	var lists []iter.Seq2[*maxpay.Account, error]
	for _, status := range []maxpay.AccountStatus{maxpay.AccountProvisioning, maxpay.AccountActive, maxpay.AccountDisabled} {
		if f.allowsStatus(string(status)) {
			lists = append(lists, c.Accounts.List(ctx, maxpay.AccountFilter{ClientTaxID: f.TaxID, Status: status, ExpandOwner: true}))
		}
	}
	seen := map[int64]bool{}
	return where(inTurn(lists), func(a *maxpay.Account) bool {
		isNew := !seen[a.ID]
		seen[a.ID] = true
		return isNew
	})
}

// directory knows the accounts' customers. It is for one goroutine.
type directory struct {
	client *maxpay.Client
	// listed has the ids of the accounts that were asked for.
	listed   []int64
	accounts map[int64]owner
	// clients is nil until a row names a client that does not own its account.
	clients map[int64]party
}

type owner struct {
	clientID int64
	party    party
}

// readDirectory reads the accounts of a CUIT or, with none, all of them.
func readDirectory(ctx context.Context, c *maxpay.Client, taxID string) (*directory, error) {
	d := &directory{client: c, accounts: map[int64]owner{}}
	for a, err := range listAccounts(ctx, c, Filter{TaxID: taxID}) {
		if err != nil {
			return nil, err
		}
		d.listed = append(d.listed, a.ID)
		d.accounts[a.ID] = owner{a.ClientID(), customerOf(a)}
	}
	return d, nil
}

// ownerOf asks for an account that was not listed, such as one that was opened since. A deleted one has no owner.
func (d *directory) ownerOf(ctx context.Context, accountID int64) (owner, error) {
	found, known := d.accounts[accountID]
	if known || accountID == 0 {
		return found, nil
	}
	a, err := d.client.Accounts.GetWithOwner(ctx, accountID)
	if err == nil {
		found = owner{a.ClientID(), customerOf(a)}
	} else if !rest.IsAbsent(err) {
		return owner{}, err
	}
	d.accounts[accountID] = found
	return found, nil
}

// debtorOf is the client that a receivable names, or else its account's.
func (d *directory) debtorOf(ctx context.Context, r *maxpay.Receivable) (party, error) {
	account, err := d.ownerOf(ctx, r.AccountID)
	if err != nil || r.ClientID == 0 || r.ClientID == account.clientID {
		return account.party, err
	}
	if d.clients == nil {
		if _, err := d.readClients(ctx, ""); err != nil {
			return party{}, err
		}
	}
	found, known := d.clients[r.ClientID]
	if known {
		return found, nil
	}
	record, err := d.client.Clients.Get(ctx, r.ClientID)
	if err == nil {
		found = newParty(record.TaxID, record.BusinessName)
	} else if !rest.IsAbsent(err) {
		return party{}, err
	}
	d.clients[r.ClientID] = found
	return found, nil
}

// readClients reads the clients of a CUIT or, with none, all of them. It returns their ids.
func (d *directory) readClients(ctx context.Context, taxID string) ([]int64, error) {
	d.clients = map[int64]party{}
	var ids []int64
	for record, err := range d.client.Clients.List(ctx, maxpay.ClientFilter{TaxID: taxID}) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, record.ID)
		d.clients[record.ID] = newParty(record.TaxID, record.BusinessName)
	}
	return ids, nil
}

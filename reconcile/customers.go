package reconcile

import (
	"cmp"
	"strconv"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// directory has the company's clients. A nil one is empty.
type directory struct {
	byID    map[int64]Customer
	byTaxID map[string]Customer
	// onlyTaxID is set if the clients were listed for that CUIT alone.
	onlyTaxID string
}

func newDirectory(clients []*maxpay.ClientRecord) *directory {
	d := &directory{byID: map[int64]Customer{}, byTaxID: map[string]Customer{}}
	for _, client := range clients {
		customer := newCustomer(client.TaxID, client.BusinessName)
		d.byID[client.ID] = customer
		d.byTaxID[customer.TaxID] = customer
	}
	return d
}

func (d *directory) client(id int64) Customer {
	if d == nil {
		return Customer{}
	}
	return d.byID[id]
}

// mayBeClient is also true of a CUIT that the list did not look for.
func (d *directory) mayBeClient(taxID string) bool {
	if d == nil || taxID == "" {
		return false
	}
	_, listed := d.byTaxID[taxID]
	return listed || (d.onlyTaxID != "" && taxID != d.onlyTaxID)
}

func newCustomer(taxID, name string) Customer {
	if digits, err := maxpay.NormalizeTaxID(taxID); err == nil {
		taxID = digits
	}
	return Customer{TaxID: taxID, Name: name}
}

// party is one customer's share of an account. Branches have one CUIT, and are one party.
type party struct {
	Customer
	// documents and deposits are oldest first.
	documents []*document
	deposits  []*deposit
	// isStranger marks a payer who has no documents on a shared account.
	isStranger bool
	// isOnlyDebtor marks the customer of an account that is not shared.
	isOnlyDebtor bool
	// changes counts the entries that touched the party, to spare a second try on the same data.
	changes int
	names   *nameIndex
}

// partyFor returns the party filed under key, and adds it if it is new.
func (l *ledger) partyFor(key string, customer Customer) *party {
	if l.partyByKey[key] == nil {
		l.partyByKey[key] = &party{Customer: customer}
		l.parties = append(l.parties, l.partyByKey[key])
	}
	return l.partyByKey[key]
}

func (l *ledger) partyOfClient(clientID int64) *party {
	account := l.account
	clientID = cmp.Or(clientID, account.ClientID())
	customer := l.clients.client(clientID)
	if clientID == account.ClientID() && account.ClientTaxID() != "" {
		customer = newCustomer(account.ClientTaxID(), cmp.Or(account.Owner.Client.DisplayName, account.Owner.DisplayName))
	}
	return l.partyFor(cmp.Or(customer.TaxID, "client "+strconv.FormatInt(clientID, 10)), customer)
}

// assignParties gives each document and deposit to a customer.
func (l *ledger) assignParties() {
	debtors := map[*party]bool{}
	for _, d := range l.documents {
		// A note with no client of its own is given the account's, so its parent's is the one to trust.
		clientID := d.ClientID
		if parent := l.documentByID[d.ParentID]; parent != nil && d.isNote() {
			clientID = parent.ClientID
		}
		d.party = l.partyOfClient(clientID)
		d.party.documents = append(d.party.documents, d)
		if d.Status != maxpay.ReceivableDisabled {
			debtors[d.party] = true
		}
	}
	hasOwner := l.account.ClientID() != 0
	if hasOwner && len(debtors) == 0 {
		debtors[l.partyOfClient(l.account.ClientID())] = true
	}

	var onlyDebtor *party
	if len(debtors) == 1 {
		for p := range debtors {
			onlyDebtor = p
			p.isOnlyDebtor = true
		}
	}
	debtorOwnsAccount := hasOwner && onlyDebtor == l.partyOfClient(l.account.ClientID())
	for _, d := range l.deposits {
		// An account that is not its debtor's own may be about to get this payer's first invoice.
		isAnotherClient := !debtorOwnsAccount && l.clients.mayBeClient(d.payer.TaxID)
		if onlyDebtor != nil && !isAnotherClient {
			d.party = onlyDebtor
		} else {
			d.party = l.partyFor(cmp.Or(d.payer.TaxID, "unknown payer"), d.payer)
			d.party.isStranger = !debtors[d.party]
		}
		d.party.deposits = append(d.party.deposits, d)
	}
}

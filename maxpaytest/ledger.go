package maxpaytest

import (
	"slices"
	"time"
)

// ledger is all that the fake stores.
type ledger struct {
	clients          table[Client]
	clientByKey      map[clientKey]*Client
	clientsByTaxID   index[string, Client]
	associates       table[Associate]
	associateByTaxID map[string]*Associate

	accounts            table[Account]
	accountByKey        map[accountKey]*Account
	accountsByClient    index[int64, Account]
	accountsByTaxID     index[string, Account]
	provisioningsToFail int

	receivables             table[Receivable]
	receivableByNumber      map[string]*Receivable
	receivablesByAccount    index[int64, Receivable]
	receivablesByClient     index[int64, Receivable]
	receivablesByParent     index[int64, Receivable]
	receivablesByExternalID index[string, Receivable]
	receivablesByRoute      index[string, Receivable]
	dueOn                   map[string][]*Receivable

	batches    table[batch]
	batchesEnd time.Time

	currentAccounts       table[CurrentAccount]
	movements             table[Movement]
	movementsByAccount    index[int64, Movement]
	movementsByCurrent    index[int64, Movement]
	transfers             table[Transfer]
	transfersByExternalID index[string, Transfer]
	transferFailures      []string
	contacts              table[Contact]
	settlements           table[Settlement]
	routeSheets           table[routeSheet]
	webhooks              table[webhook]
}

func (s *Server) openLedger() {
	// Each resource starts at its own number, so that an id given to the wrong endpoint is not found.
	s.clients.firstID, s.associates.firstID, s.accounts.firstID, s.receivables.firstID = 1001, 2001, 3001, 100001
	s.batches.firstID, s.transfers.firstID, s.contacts.firstID, s.settlements.firstID = 4001, 5001, 6001, 7001
	s.routeSheets.firstID, s.webhooks.firstID, s.movements.firstID = 8001, 9001, 50001
	s.currentAccounts.firstID = MainAccountID

	s.clientsByTaxID = indexOf(&s.clients, func(c *Client) string { return c.TaxID })
	s.accountsByClient = indexOf(&s.accounts, func(a *Account) int64 { return a.ClientID })
	s.accountsByTaxID = indexOf(&s.accounts, func(a *Account) string { return s.clientOf(a).TaxID })
	s.receivablesByAccount = indexOf(&s.receivables, func(r *Receivable) int64 { return r.AccountID })
	s.receivablesByClient = indexOf(&s.receivables, func(r *Receivable) int64 { return r.ClientID })
	s.receivablesByParent = indexOf(&s.receivables, func(r *Receivable) int64 { return r.ParentID })
	s.receivablesByExternalID = indexOf(&s.receivables, s.visibleExternalID)
	s.receivablesByRoute = indexOf(&s.receivables, func(r *Receivable) string { return r.ExternalRoutingCode })
	s.movementsByAccount = indexOf(&s.movements, func(m *Movement) int64 { return m.AccountID })
	s.movementsByCurrent = indexOf(&s.movements, func(m *Movement) int64 { return m.CurrentAccountID })
	s.transfersByExternalID = indexOf(&s.transfers, func(t *Transfer) string { return t.ExternalID })

	s.openCurrentAccount("MAIN", s.openingBalance)
}

// Clients returns a copy of the stored clients, in order of id, as do the
// methods for the other resources.
func (s *Server) Clients() []Client { return snapshot(s, &s.clients, copied) }

// Associates returns the stored associates.
func (s *Server) Associates() []Associate { return snapshot(s, &s.associates, copied) }

// Accounts returns the stored receivable accounts.
func (s *Server) Accounts() []Account { return snapshot(s, &s.accounts, copied) }

// Receivables returns the stored receivables, disabled ones included.
func (s *Server) Receivables() []Receivable {
	return snapshot(s, &s.receivables, (*Receivable).detached)
}

// CurrentAccounts returns the current accounts, MAIN first.
func (s *Server) CurrentAccounts() []CurrentAccount { return snapshot(s, &s.currentAccounts, copied) }

// Movements returns the movements of all accounts, receivable and current.
func (s *Server) Movements() []Movement { return snapshot(s, &s.movements, copied) }

// Transfers returns the stored transfers.
func (s *Server) Transfers() []Transfer { return snapshot(s, &s.transfers, copied) }

// Contacts returns the stored contacts.
func (s *Server) Contacts() []Contact { return snapshot(s, &s.contacts, copied) }

// Settlements returns the settlements that have run.
func (s *Server) Settlements() []Settlement {
	return snapshot(s, &s.settlements, (*Settlement).detached)
}

func snapshot[T any](s *Server, t *table[T], view func(*T) T) []T {
	s.lock()
	defer s.unlock()
	rows := make([]T, 0, len(t.entries))
	for _, e := range t.byID {
		if e.row != nil {
			rows = append(rows, view(e.row))
		}
	}
	return rows
}

// detached returns a copy that shares no memory with the ledger.
func (r *Receivable) detached() Receivable {
	c := *r
	if c.InvoiceData != nil {
		c.InvoiceData = new(*c.InvoiceData)
	}
	return c
}

func (st *Settlement) detached() Settlement {
	c := *st
	c.ReceivableIDs = slices.Clone(c.ReceivableIDs)
	return c
}

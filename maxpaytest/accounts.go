package maxpaytest

import (
	"cmp"
	"fmt"
	"time"
)

// Account is a receivable account. ClientID, AssociateID or both are its owner.
type Account struct {
	ID            int64  `json:"id"`
	ClientID      int64  `json:"clientId,omitzero"`
	AssociateID   int64  `json:"associateId,omitzero"`
	CVU           string `json:"cvu"`
	Alias         string `json:"alias"`
	AliasTemplate string `json:"aliasTemplate,omitzero"`
	CurrencyCode  string `json:"currencyCode"`
	Status        string `json:"status"`
	// PendingAmount is the total of its PENDING receivables, with the negative types subtracted.
	PendingAmount Cents `json:"pendingAmount"`
	// Balance is what has been deposited and not yet settled.
	Balance          Cents     `json:"balance"`
	CreationDate     time.Time `json:"creationDate"`
	ModificationDate time.Time `json:"modificationDate"`
}

// accountKey is the business key, less the currency, of which there is only one.
type accountKey struct{ clientID, associateID int64 }

func (a *Account) key() accountKey { return accountKey{a.ClientID, a.AssociateID} }

type accountInput struct {
	ClientID      int64  `json:"clientId"`
	AssociateID   int64  `json:"associateId"`
	CurrencyCode  string `json:"currencyCode"`
	AliasTemplate string `json:"aliasTemplate"`
}

func (in *accountInput) check(v *invalidParams) {
	v.oneOf("currencyCode", cmp.Or(in.CurrencyCode, pesos), pesos)
}

// checkOwners checks that the ids which are set exist.
func (s *Server) checkOwners(clientID, associateID int64) *problem {
	switch {
	case clientID != 0 && s.clients.get(clientID) == nil:
		return notFound("client")
	case associateID != 0 && s.associates.get(associateID) == nil:
		return notFound("associate")
	}
	return nil
}

func (s *Server) insertAccount(a Account, at time.Time) (*Account, *problem) {
	if a.key() == (accountKey{}) {
		return nil, unprocessable("receivable-account-requires-owner", "Send clientId, associateId or both.")
	}
	if p := s.checkOwners(a.ClientID, a.AssociateID); p != nil {
		return nil, p
	}
	if existing := s.accountByKey[a.key()]; existing != nil {
		return nil, accountExists(existing.ID)
	}
	a.ID, a.CurrencyCode, a.CreationDate, a.ModificationDate = s.accounts.nextID(), pesos, at, at
	stored := s.accounts.insert(a, at)
	put(&s.accountByKey, a.key(), stored)
	return stored, nil
}

func (s *Server) createAccount(_ *call, in *accountInput) reply {
	a, p := s.insertAccount(Account{ClientID: in.ClientID, AssociateID: in.AssociateID, AliasTemplate: in.AliasTemplate}, s.stamp())
	if p != nil {
		return p.reply()
	}
	s.provision(a)
	s.emitAccount("receivable-account.created", a)
	return created("receivable-accounts", a.ID, bareAccount(a))
}

// FailNextProvisioning makes the next account that is created end DISABLED,
// with no CVU. Activating it starts again.
func (s *Server) FailNextProvisioning() {
	s.lock()
	defer s.unlock()
	s.provisioningsToFail++
}

func (s *Server) provision(a *Account) {
	a.Status, a.ModificationDate = provisioning, s.stamp()
	fails := s.provisioningsToFail > 0
	if fails {
		s.provisioningsToFail--
	}
	s.schedule(s.now.Add(s.provisioningDelay), func() {
		switch {
		case a.Status != provisioning:
		case fails:
			s.changeAccount(a, disabled, "receivable-account.cvu-failed")
		default:
			a.assignCVU()
			s.changeAccount(a, active, "receivable-account.activated")
		}
	})
}

func (a *Account) assignCVU() {
	a.CVU = cmp.Or(a.CVU, cvuOf(a.ID))
	a.Alias = cmp.Or(a.Alias, fmt.Sprintf("fake.cuenta.%d", a.ID))
}

func (s *Server) changeAccount(a *Account, status, event string) {
	if a.Status != status {
		a.Status, a.ModificationDate = status, s.stamp()
		s.emitAccount(event, a)
	}
}

func (s *Server) disableAccount(c *call) reply {
	s.changeAccount(s.accounts.get(c.id), disabled, "receivable-account.disabled")
	return noContent()
}

type accountStatusInput struct {
	Status string `json:"status"`
}

func (in *accountStatusInput) check(v *invalidParams) { v.oneOf("status", in.Status, disabled) }

func (s *Server) setAccountStatus(c *call, _ *accountStatusInput) reply {
	s.disableAccount(c)
	return found(s.viewAccount(s.accounts.get(c.id), false))
}

func (s *Server) activateAccount(c *call) reply {
	a := s.accounts.get(c.id)
	switch {
	case a.Status != disabled:
	case a.CVU == "":
		s.provision(a)
	default:
		s.changeAccount(a, active, "receivable-account.activated")
	}
	return found(s.viewAccount(a, false))
}

// updateAccount keeps an owner that the body leaves out, since the documented body is associateId alone.
func (s *Server) updateAccount(c *call, in *accountInput) reply {
	a := s.accounts.get(c.id)
	associateID := cmp.Or(in.AssociateID, a.AssociateID)
	switch {
	case in.ClientID != 0 && in.ClientID != a.ClientID:
		return unprocessable("receivable-account-owner-immutable", "An account keeps its client.").reply()
	case a.AssociateID != 0 && a.AssociateID != associateID && a.Status == active:
		return unprocessable("receivable-account-owner-immutable", "An active account keeps its associate.").reply()
	}
	if p := s.attachAssociate(a, associateID); p != nil {
		return p.reply()
	}
	a.AliasTemplate = in.AliasTemplate
	return found(s.viewAccount(a, false))
}

func (s *Server) attachAssociate(a *Account, associateID int64) *problem {
	if a.AssociateID == associateID {
		return nil
	}
	if p := s.checkOwners(0, associateID); p != nil {
		return p
	}
	if other := s.accountByKey[accountKey{a.ClientID, associateID}]; other != nil {
		return accountExists(other.ID)
	}
	previous := ownerOf(a)
	delete(s.accountByKey, a.key())
	a.AssociateID, a.ModificationDate = associateID, s.stamp()
	s.accountByKey[a.key()] = a
	s.emit("receivable-account.owner-changed", func() any {
		return ownerChangeJSON{bareAccount(a), previous, ownerOf(a)}
	})
	return nil
}

func (s *Server) getAccount(c *call) reply {
	q := s.parseQuery(c, "expand")
	expand := q.oneOf("expand", "owner") != ""
	if p := q.invalid.problem(); p != nil {
		return p.reply()
	}
	return found(s.viewAccount(s.accounts.get(c.id), expand))
}

func (s *Server) listAccounts(c *call) reply {
	l := listOf(s.parseQuery(c, "clientTaxId", "branchExternalCode", "status", "expand"), s.accounts.sorted())
	whereIndexed(l, l.taxID("clientTaxId"), &s.accountsByTaxID)
	whereIndexed(l, l.number("clientId"), &s.accountsByClient)
	where(l, l.Get("branchExternalCode"), func(a *Account) string { return s.clientOf(a).BranchExternalCode })
	return s.accountPage(l, active)
}

func (s *Server) listClientAccounts(c *call) reply {
	return s.accountPage(listOf(s.parseQuery(c), s.accountsByClient.rows(c.id)), "")
}

func (s *Server) listAssociateAccounts(c *call) reply {
	l := listOf(s.parseQuery(c), s.accounts.sorted())
	where(l, c.id, func(a *Account) int64 { return a.AssociateID })
	return s.accountPage(l, "")
}

func (s *Server) accountPage(l *listing[Account], defaultStatus string) reply {
	status := cmp.Or(l.oneOf("status", provisioning, active, disabled), defaultStatus)
	where(l, status, func(a *Account) string { return a.Status })
	where(l, l.number("associateId"), func(a *Account) int64 { return a.AssociateID })
	expand := l.oneOf("expand", "owner") != ""
	return page(s, l, func(a *Account) accountJSON { return s.viewAccount(a, expand) })
}

// clientOf returns an empty client for an account that has none.
func (s *Server) clientOf(a *Account) *Client {
	if c := s.clients.get(a.ClientID); c != nil {
		return c
	}
	return new(Client)
}

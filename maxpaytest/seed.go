package maxpaytest

import (
	"cmp"
	"time"
)

// SeedClient stores a client with no request and no event, and returns it with
// its id. DocumentType defaults to CUIT and CreationDate to now. Like the other
// Seed methods, it panics on a record that the API could not hold.
func (s *Server) SeedClient(c Client) Client {
	s.lock()
	defer s.unlock()
	c.DocumentType = cmp.Or(c.DocumentType, "CUIT")
	in := clientInput{c}
	mustSeed("client", checked(&in))
	if s.clientByKey[in.key()] != nil {
		mustSeed("client", invalid("taxId", "is taken in this branch"))
	}
	return *s.insertClient(in.Client, s.seedTime(c.CreationDate))
}

// SeedAccount stores an account of a stored client or associate. Status
// defaults to ACTIVE, with a CVU and an alias; one seeded as PROVISIONING stays so.
func (s *Server) SeedAccount(a Account) Account {
	s.lock()
	defer s.unlock()
	mustSeed("account", checked(&accountInput{CurrencyCode: a.CurrencyCode}))
	a.Status, a.PendingAmount, a.Balance = cmp.Or(a.Status, active), 0, 0
	stored, p := s.insertAccount(a, s.seedTime(a.CreationDate))
	mustSeed("account", p)
	if stored.Status != provisioning {
		stored.assignCVU()
	}
	return *stored
}

// SeedReceivable stores a receivable on a stored account. Only AccountID and
// Amount are needed: the defaults are a PENDING INVOICE in ARS, created now.
// Status may be any word.
func (s *Server) SeedReceivable(r Receivable) Receivable {
	s.lock()
	defer s.unlock()
	r.Type, r.CurrencyCode = cmp.Or(r.Type, "INVOICE"), cmp.Or(r.CurrencyCode, pesos)
	in := receivableInput{r}
	in.Status, in.CreationDate = "", time.Time{}
	mustSeed("receivable", checked(&in))
	mustSeed("receivable", s.checkReferences(&r))
	return s.insertReceivable(r.detached(), s.seedTime(r.CreationDate)).detached()
}

// SeedTransfer stores a transfer, which moves no money and keeps its status. Only
// Amount and Destination are needed: the defaults are a COMPLETED OUTGOING_TRANSFER
// in ARS from the MAIN account, created now. Status may be any word.
func (s *Server) SeedTransfer(t Transfer) Transfer {
	s.lock()
	defer s.unlock()
	t.Type, t.CurrencyCode = cmp.Or(t.Type, "OUTGOING_TRANSFER"), cmp.Or(t.CurrencyCode, pesos)
	t.SourceAccountID = cmp.Or(t.SourceAccountID, MainAccountID)
	in := transferInput{t}
	in.Status, in.FailureReason, in.CreationDate, in.ExecutionDate = "", "", time.Time{}, time.Time{}
	mustSeed("transfer", checked(&in))
	if s.currentAccounts.get(t.SourceAccountID) == nil {
		mustSeed("transfer", notFound("current account"))
	}
	t.ID, t.Status, t.CreationDate = s.transfers.nextID(), cmp.Or(t.Status, completed), s.seedTime(t.CreationDate)
	return *s.transfers.insert(t, t.CreationDate)
}

func (s *Server) seedTime(chosen time.Time) time.Time {
	if chosen.IsZero() {
		return s.stamp()
	}
	return timestamp(chosen)
}

func checked(in interface{ check(*invalidParams) }) *problem {
	var v invalidParams
	in.check(&v)
	return v.problem()
}

func mustSeed(what string, p *problem) {
	if p != nil {
		panic("maxpaytest: cannot seed the " + what + ": " + p.text())
	}
}

package maxpaytest

import (
	"cmp"
	"time"
)

// Transfer is a payment from a current account.
type Transfer struct {
	ID              int64       `json:"id"`
	Type            string      `json:"type"`
	Status          string      `json:"status"`
	SourceAccountID int64       `json:"sourceAccountId"`
	Amount          Cents       `json:"amount"`
	CurrencyCode    string      `json:"currencyCode"`
	Destination     Destination `json:"destination"`
	ContactID       int64       `json:"contactId,omitzero"`
	Description     string      `json:"description,omitzero"`
	ExternalID      string      `json:"externalId,omitzero"`
	ScheduledDate   string      `json:"scheduledDate,omitzero"`
	ExecutionDate   time.Time   `json:"executionDate,omitzero"`
	FailureReason   string      `json:"failureReason,omitzero"`
	CreationDate    time.Time   `json:"creationDate"`
}

// Destination is where a transfer goes: as it was sent, or as its contact had it.
type Destination struct {
	CBUCVU       string       `json:"cbuCvu,omitzero"`
	Alias        string       `json:"alias,omitzero"`
	CounterParty CounterParty `json:"counterParty,omitzero"`
}

const (
	internalTransfer = "INTERNAL_TRANSFER"
	scheduled        = "SCHEDULED"
)

func (t *Transfer) isWaiting() bool { return t.Status == pending || t.Status == scheduled }

type transferJSON struct {
	*Transfer
	ScheduledDate *string    `json:"scheduledDate"`
	ExecutionDate *time.Time `json:"executionDate"`
	FailureReason *string    `json:"failureReason"`
}

func (s *Server) viewTransfer(stored *Transfer) transferJSON {
	t := *stored
	if s.behavior.Additions && t.Status == pending {
		t.Status = "IN_CLEARING"
	}
	return transferJSON{&t, orNull(&t.ScheduledDate), orNull(&t.ExecutionDate), orNull(&t.FailureReason)}
}

type transferInput struct{ Transfer }

func (in *transferInput) check(v *invalidParams) {
	v.serverSet(in.ID, in.Status, in.CreationDate, time.Time{})
	v.unless(in.ExecutionDate.IsZero(), "executionDate", "is set by the server")
	v.unless(in.FailureReason == "", "failureReason", "is set by the server")
	v.oneOf("type", in.Type, "OUTGOING_TRANSFER", internalTransfer)
	v.id("sourceAccountId", in.SourceAccountID)
	v.amount(in.Amount)
	v.oneOf("currencyCode", in.CurrencyCode, pesos)
	v.date("scheduledDate", in.ScheduledDate)
	to := &in.Destination
	if in.ContactID != 0 {
		v.unless(*to == Destination{}, "destination", "cannot be sent with contactId")
		return
	}
	v.bankAddress("destination.", to.CBUCVU, to.Alias)
	v.unless(to.CounterParty.RoutingCode+to.CounterParty.RoutingType == "", "destination.counterParty", "has only name and taxId")
	if to.CounterParty.TaxID != "" {
		v.taxID("destination.counterParty.taxId", &to.CounterParty.TaxID)
	}
}

func (v *invalidParams) bankAddress(prefix, cbuCVU, alias string) {
	v.unless(cbuCVU != "" || alias != "", prefix+"cbuCvu", "or alias is required")
	v.unless(cbuCVU == "" || isDigits(cbuCVU, 22), prefix+"cbuCvu", "must have 22 digits")
}

// FailNextTransfer makes the next transfer that is created end FAILED, for this reason.
func (s *Server) FailNextTransfer(reason string) {
	s.lock()
	defer s.unlock()
	s.transferFailures = append(s.transferFailures, cmp.Or(reason, "Rejected by the bank"))
}

func (s *Server) createTransfer(_ *call, in *transferInput) reply {
	t := in.Transfer
	if s.currentAccounts.get(t.SourceAccountID) == nil {
		return notFound("current account").reply()
	}
	if t.ContactID != 0 {
		c := s.contacts.get(t.ContactID)
		if c == nil {
			return notFound("contact").reply()
		}
		t.Destination = Destination{c.CBUCVU, c.Alias, CounterParty{Name: c.Name, TaxID: c.TaxID}}
	}
	if t.Type == internalTransfer && s.currentAccountAt(t.Destination) == nil {
		return invalid("destination", "must be a current account for an internal transfer").reply()
	}
	t.ID, t.Status, t.CreationDate = s.transfers.nextID(), pending, s.stamp()
	due := s.now.Add(s.transferDelay)
	if t.ScheduledDate > s.today() {
		t.Status = scheduled
		due, _ = midnight(t.ScheduledDate) // check has vetted the date.
	}
	var failure string
	if len(s.transferFailures) > 0 {
		failure, s.transferFailures = s.transferFailures[0], s.transferFailures[1:]
	}
	stored := s.transfers.insert(t, s.now)
	s.schedule(due, func() { s.executeTransfer(stored, failure) })
	return created("transfers", t.ID, s.viewTransfer(stored))
}

func (s *Server) currentAccountAt(to Destination) *CurrentAccount {
	for _, e := range s.currentAccounts.byID {
		if e.row.CVU == to.CBUCVU || e.row.Alias == to.Alias {
			return e.row
		}
	}
	return nil
}

func (s *Server) executeTransfer(t *Transfer, failure string) {
	if !t.isWaiting() {
		return
	}
	source := s.currentAccounts.get(t.SourceAccountID)
	if failure == "" && source.Balance < t.Amount {
		failure = "Insufficient funds"
	}
	event := "transfer.failed"
	t.Status, t.FailureReason = failed, failure
	if failure == "" {
		event, t.Status, t.ExecutionDate = "transfer.completed", completed, s.stamp()
		s.move(&source.Balance, -t.Amount, Movement{CurrentAccountID: source.ID, Detail: t.Description, CounterParty: t.Destination.CounterParty})
		if target := s.currentAccountAt(t.Destination); target != nil {
			s.move(&target.Balance, t.Amount, Movement{CurrentAccountID: target.ID, Detail: t.Description})
		}
	}
	s.emit(event, func() any { return map[string]transferJSON{"transfer": s.viewTransfer(t)} })
}

func (s *Server) getTransfer(c *call) reply { return found(s.viewTransfer(s.transfers.get(c.id))) }

func (s *Server) cancelTransfer(c *call) reply {
	t := s.transfers.get(c.id)
	if !t.isWaiting() {
		return unprocessable("transfer-not-cancellable", "The transfer is "+t.Status+".").reply()
	}
	t.Status = "CANCELLED"
	return found(s.viewTransfer(t))
}

func (s *Server) listTransfers(c *call) reply {
	l := listOf(s.parseQuery(c), s.transfers.sorted())
	whereIndexed(l, l.Get("externalId"), &s.transfersByExternalID)
	where(l, l.number("sourceAccountId"), func(t *Transfer) int64 { return t.SourceAccountID })
	where(l, l.Get("status"), func(t *Transfer) string { return t.Status })
	where(l, l.Get("type"), func(t *Transfer) string { return t.Type })
	l.between()
	return page(s, l, s.viewTransfer)
}

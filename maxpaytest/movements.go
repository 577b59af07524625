package maxpaytest

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Movement is money entering or leaving an account: a receivable account
// (AccountID) or a current one (CurrentAccountID). Its Amount is positive.
type Movement struct {
	ID                 int64        `json:"id"`
	AccountID          int64        `json:"receivableAccountId,omitzero"`
	CurrentAccountID   int64        `json:"currentAccountId,omitzero"`
	Amount             Cents        `json:"amount"`
	CurrencyCode       string       `json:"currencyCode"`
	MovementType       string       `json:"movementType"`
	OperationType      string       `json:"operationType"`
	MovementDate       time.Time    `json:"movementDate"`
	BalanceAfter       Cents        `json:"balanceAfter"`
	Detail             string       `json:"detail"`
	CounterParty       CounterParty `json:"counterParty,omitzero"`
	LinkedSettlementID int64        `json:"linkedSettlementId,omitzero"`
	// OriginalMovementID is set on a ROLLBACK, and RollbackMovementID on the deposit that it reversed.
	OriginalMovementID int64     `json:"originalMovementId,omitzero"`
	RollbackMovementID int64     `json:"rollbackMovementId,omitzero"`
	CreationDate       time.Time `json:"creationDate"`
}

// CounterParty is the other side of a movement or a transfer.
type CounterParty struct {
	Name        string `json:"name,omitzero"`
	TaxID       string `json:"taxId,omitzero"`
	RoutingCode string `json:"routingCode,omitzero"`
	RoutingType string `json:"routingType,omitzero"`
}

type movementJSON struct {
	*Movement
	LinkedSettlementID *int64 `json:"linkedSettlementId"`
	LinkedReceivableID *int64 `json:"linkedReceivableId"`
	OriginalMovementID *int64 `json:"originalMovementId"`
	RollbackMovementID *int64 `json:"rollbackMovementId"`
}

func viewMovement(stored *Movement) movementJSON {
	m := *stored
	m.CurrentAccountID = 0 // The API documents no such member.
	return movementJSON{
		Movement: &m, LinkedSettlementID: orNull(&m.LinkedSettlementID),
		OriginalMovementID: orNull(&m.OriginalMovementID), RollbackMovementID: orNull(&m.RollbackMovementID),
	}
}

// move changes a balance by a signed amount, and completes and stores its movement.
func (s *Server) move(balance *Cents, change Cents, m Movement) *Movement {
	*balance += change
	if change < 0 {
		m.Amount, m.MovementType, m.OperationType = -change, "DEBIT", cmp.Or(m.OperationType, "WITHDRAW")
	} else {
		m.Amount, m.MovementType, m.OperationType = change, "CREDIT", cmp.Or(m.OperationType, "DEPOSIT")
	}
	m.ID, m.CurrencyCode, m.BalanceAfter, m.MovementDate, m.CreationDate = s.movements.nextID(), pesos, *balance, s.stamp(), s.stamp()
	stored := s.movements.insert(m, s.now)
	if m.AccountID != 0 {
		s.emit("movement.created", func() any { return map[string]movementJSON{"movement": viewMovement(stored)} })
	}
	return stored
}

func (s *Server) listAccountMovements(c *call) reply {
	q := s.parseQuery(c, "fromDate", "toDate", "movementType", "operationType", "minAmount", "maxAmount",
		"counterPartyTaxId", "linkedReceivableId", "unsettledOnly", "sort")
	return s.movementPage(listOf(q, s.movementsByAccount.rows(c.id)))
}

func (s *Server) listCurrentMovements(c *call) reply {
	return s.movementPage(listOf(s.parseQuery(c), s.movementsByCurrent.rows(c.id)))
}

func (s *Server) movementPage(l *listing[Movement]) reply {
	l.between()
	where(l, l.oneOf("movementType", "CREDIT", "DEBIT"), func(m *Movement) string { return m.MovementType })
	operation := l.oneOf("operationType",
		"DEPOSIT", "WITHDRAW", "TAX_CREDIT", "TAX_DEBIT", "TAX_ADJUSTMENT_CREDIT", "TAX_ADJUSTMENT_DEBIT", "ROLLBACK")
	where(l, operation, func(m *Movement) string { return m.OperationType })
	where(l, l.taxID("counterPartyTaxId"), func(m *Movement) string { return m.CounterParty.TaxID })
	where(l, l.number("linkedReceivableId"), func(*Movement) int64 { return 0 }) // Deposits are never matched.
	where(l, l.oneOf("unsettledOnly", "true", "false") == "true", func(m *Movement) bool { return m.LinkedSettlementID == 0 })
	for i, name := range []string{"minAmount", "maxAmount"} {
		if l.Has(name) {
			var bound Cents
			l.invalid.unless(bound.UnmarshalJSON([]byte(l.Get(name))) == nil, name, errAmount.Error())
			l.keep(func(m *Movement) bool { return i == 0 && m.Amount >= bound || i == 1 && m.Amount <= bound })
		}
	}
	if order := l.oneOf("sort", "movementDate", "-movementDate", "amount", "-amount"); order != "" {
		l.rows, l.filters = sortMovements(l.matches(), order), nil
	}
	return page(s, l, viewMovement)
}

// sortMovements puts the sort key in the place of the creation time, since page gives the largest first.
func sortMovements(rows []entry[Movement], order string) []entry[Movement] {
	member, descending := strings.CutPrefix(order, "-")
	rows = slices.Clone(rows)
	if !descending {
		slices.Reverse(rows)
	}
	for i := range rows {
		if member == "amount" {
			rows[i].at = int64(rows[i].row.Amount)
		}
		if !descending {
			rows[i].at = -rows[i].at
		}
	}
	return (&timeline[Movement]{entries: rows, unsorted: true}).sorted()
}

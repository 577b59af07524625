package maxpaytest

import (
	"fmt"
	"time"
)

// Settlement is one run of [Server.Settle].
type Settlement struct {
	ID            int64   `json:"id"`
	AccountID     int64   `json:"receivableAccountId"`
	ReceivableIDs []int64 `json:"receivableIds"`
	// Invoiced is the total of those receivables, with the negative types subtracted.
	Invoiced Cents `json:"invoiced"`
	// Collected is the account's balance: deposits less reversals and taxes. Deposits counts those not reversed.
	Collected    Cents     `json:"collected"`
	Deposits     int       `json:"deposits"`
	CreationDate time.Time `json:"creationDate"`
}

// Settle runs the settlement job on a receivable account. Its PENDING, PAID and
// EXPIRED receivables become SETTLED, and its balance moves to the MAIN current
// account, with no fees. With [Behavior.SettlePaidOnly], only the PAID ones are settled.
func (s *Server) Settle(accountID int64) (Settlement, error) {
	s.lock()
	defer s.unlock()
	st, p := s.settle(accountID)
	if p != nil {
		return Settlement{}, fmt.Errorf("maxpaytest: settle account %d: %s", accountID, p.text())
	}
	return st.detached(), nil
}

func (s *Server) settle(accountID int64) (*Settlement, *problem) {
	a := s.accounts.get(accountID)
	if a == nil {
		return nil, notFound("receivable account")
	}
	st := s.settlements.insert(Settlement{ID: s.settlements.nextID(), AccountID: a.ID, Collected: a.Balance, CreationDate: s.stamp()}, s.now)
	for _, e := range s.receivablesByAccount.rows(a.ID) {
		if e.row.Status == paid || e.row.isOpen() && !s.behavior.SettlePaidOnly {
			st.ReceivableIDs = append(st.ReceivableIDs, e.row.ID)
			st.Invoiced += e.row.signedAmount()
			s.moveReceivable(e.row, settled)
		}
	}
	for _, e := range s.movementsByAccount.rows(a.ID) {
		if e.row.LinkedSettlementID == 0 {
			e.row.LinkedSettlementID = st.ID
			if e.row.OperationType == "DEPOSIT" && e.row.RollbackMovementID == 0 {
				st.Deposits++
			}
		}
	}
	main := s.currentAccounts.get(MainAccountID)
	main.LastSettlementDate = s.stamp()
	if st.Collected > 0 {
		const detail = "Liquidación"
		s.move(&a.Balance, -st.Collected, Movement{AccountID: a.ID, Detail: detail, LinkedSettlementID: st.ID})
		s.move(&main.Balance, st.Collected, Movement{CurrentAccountID: main.ID, Detail: detail, LinkedSettlementID: st.ID})
	}
	s.emit("settlement.completed", func() any { return map[string]settlementJSON{"settlement": viewSettlement(st)} })
	return st, nil
}

type settlementJSON struct {
	ID           int64     `json:"id"`
	CycleDate    string    `json:"cycleDate"`
	Status       string    `json:"status"`
	SettledAt    time.Time `json:"settledAt"`
	CurrencyCode string    `json:"currencyCode"`
	ItemsCount   int       `json:"itemsCount"`
	Summary      struct {
		ReceivablesSettled subtotal   `json:"receivablesSettled"`
		CollectedAmount    Cents      `json:"collectedAmount"`
		Difference         Cents      `json:"difference"`
		NetAmount          Cents      `json:"netAmount"`
		ByPaymentMethod    []subtotal `json:"byPaymentMethod"`
		Fees               []subtotal `json:"fees"`
	} `json:"summary"`
	Source struct {
		ReceivableAccountID int64 `json:"receivableAccountId"`
	} `json:"source"`
	Destination struct {
		CurrentAccountID int64  `json:"currentAccountId"`
		AccountType      string `json:"accountType"`
	} `json:"destination"`
	CreationDate time.Time `json:"creationDate"`
}

type subtotal struct {
	Method string `json:"method,omitzero"`
	Type   string `json:"type,omitzero"`
	Count  int    `json:"count"`
	Amount Cents  `json:"amount"`
}

func viewSettlement(st *Settlement) settlementJSON {
	view := settlementJSON{
		ID: st.ID, CycleDate: st.CreationDate.Format(time.DateOnly), Status: settled, SettledAt: st.CreationDate,
		CurrencyCode: pesos, ItemsCount: len(st.ReceivableIDs), CreationDate: st.CreationDate,
	}
	summary := &view.Summary
	summary.ReceivablesSettled = subtotal{Count: len(st.ReceivableIDs), Amount: st.Invoiced}
	summary.CollectedAmount, summary.Difference, summary.NetAmount = st.Collected, st.Collected-st.Invoiced, st.Collected
	summary.ByPaymentMethod = []subtotal{{Method: "CVU", Count: st.Deposits, Amount: st.Collected}}
	view.Source.ReceivableAccountID = st.AccountID
	view.Destination.CurrentAccountID, view.Destination.AccountType = MainAccountID, "MAIN"
	return view
}

func (s *Server) getSettlement(c *call) reply { return found(viewSettlement(s.settlements.get(c.id))) }

func (s *Server) listSettlements(c *call) reply {
	q := s.parseQuery(c)
	return s.settlementPage(q, q.number("receivableAccountId"))
}

func (s *Server) listAccountSettlements(c *call) reply {
	return s.settlementPage(s.parseQuery(c, "fromDate"), c.id)
}

func (s *Server) settlementPage(q *query, accountID int64) reply {
	l := listOf(q, s.settlements.sorted())
	where(l, accountID, func(st *Settlement) int64 { return st.AccountID })
	l.between()
	return page(s, l, viewSettlement)
}

func (s *Server) listSettlementItems(c *call) reply {
	var items []entry[int64]
	for _, id := range s.settlements.get(c.id).ReceivableIDs {
		items = append(items, entry[int64]{row: &id})
	}
	return page(s, listOf(s.parseQuery(c), items), func(id *int64) map[string]int64 {
		return map[string]int64{"receivableId": *id}
	})
}

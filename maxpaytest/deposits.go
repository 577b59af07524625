package maxpaytest

import (
	"cmp"
	"fmt"
)

// Payment is a bank transfer to a receivable account.
type Payment struct {
	AccountID int64
	Amount    Cents
	// Payer is the account's client if left out.
	Payer CounterParty
	// Text is the payer's reference, which becomes the movement's detail.
	Text string
}

// Deposit pays into an ACTIVE receivable account and sends movement.created.
// The payer is the account's client, unless one is given. As on Max Pay, no
// receivable changes.
func (s *Server) Deposit(accountID int64, amount Cents, payer ...CounterParty) (Movement, error) {
	return s.Pay(Payment{AccountID: accountID, Amount: amount, Payer: cmp.Or(payer...)})
}

// Pay is [Server.Deposit] for a payment that has a text.
func (s *Server) Pay(payment Payment) (Movement, error) {
	s.lock()
	defer s.unlock()
	m, p := s.deposit(payment)
	if p != nil {
		return Movement{}, fmt.Errorf("maxpaytest: deposit to account %d: %s", payment.AccountID, p.text())
	}
	return *m, nil
}

// Reverse takes a deposit back with a ROLLBACK, which it returns, and sends
// movement.created. After a settlement, that leaves the account's balance below zero.
func (s *Server) Reverse(depositID int64) (Movement, error) {
	s.lock()
	defer s.unlock()
	m, p := s.reverse(depositID)
	if p != nil {
		return Movement{}, fmt.Errorf("maxpaytest: reverse movement %d: %s", depositID, p.text())
	}
	return *m, nil
}

// Tax makes a tax movement on an ACTIVE receivable account and sends movement.created.
// The operation is TAX_DEBIT, TAX_CREDIT, TAX_ADJUSTMENT_DEBIT or TAX_ADJUSTMENT_CREDIT.
func (s *Server) Tax(accountID int64, operation string, amount Cents) (Movement, error) {
	s.lock()
	defer s.unlock()
	m, p := s.tax(accountID, operation, amount)
	if p != nil {
		return Movement{}, fmt.Errorf("maxpaytest: tax on account %d: %s", accountID, p.text())
	}
	return *m, nil
}

func (s *Server) deposit(payment Payment) (*Movement, *problem) {
	a, p := s.accountForMovement(payment.AccountID, payment.Amount)
	if p != nil {
		return nil, p
	}
	client := s.clientOf(a)
	payer := cmp.Or(payment.Payer, CounterParty{client.BusinessName, client.TaxID, cbuOf(a.ID), "CBU"})
	detail := cmp.Or(payment.Text, "Transferencia recibida")
	return s.move(&a.Balance, payment.Amount, Movement{AccountID: a.ID, Detail: detail, CounterParty: payer}), nil
}

func (s *Server) reverse(depositID int64) (*Movement, *problem) {
	original := s.movements.get(depositID)
	switch {
	case original == nil:
		return nil, notFound("movement")
	case original.OperationType != "DEPOSIT" || original.AccountID == 0:
		return nil, unprocessable("movement-not-reversible", "It is not a deposit to a receivable account.")
	case original.RollbackMovementID != 0:
		return nil, unprocessable("movement-not-reversible", "It is already reversed.")
	}
	a := s.accounts.get(original.AccountID)
	rollback := s.move(&a.Balance, -original.Amount, Movement{
		AccountID: a.ID, OperationType: "ROLLBACK", Detail: "Reversa de transferencia",
		CounterParty: original.CounterParty, OriginalMovementID: depositID,
	})
	s.movements.get(depositID).RollbackMovementID = rollback.ID
	return rollback, nil
}

var taxSigns = map[string]Cents{"TAX_CREDIT": 1, "TAX_ADJUSTMENT_CREDIT": 1, "TAX_DEBIT": -1, "TAX_ADJUSTMENT_DEBIT": -1}

func (s *Server) tax(accountID int64, operation string, amount Cents) (*Movement, *problem) {
	sign, known := taxSigns[operation]
	if !known {
		return nil, invalid("operationType", "must be TAX_DEBIT, TAX_CREDIT, TAX_ADJUSTMENT_DEBIT or TAX_ADJUSTMENT_CREDIT")
	}
	a, p := s.accountForMovement(accountID, amount)
	if p != nil {
		return nil, p
	}
	return s.move(&a.Balance, sign*amount, Movement{AccountID: a.ID, OperationType: operation, Detail: "Impuesto"}), nil
}

func (s *Server) accountForMovement(accountID int64, amount Cents) (*Account, *problem) {
	a := s.accounts.get(accountID)
	switch {
	case a == nil:
		return nil, notFound("receivable account")
	case a.Status != active:
		return nil, unprocessable("receivable-account-not-active", "The account is "+a.Status+".")
	case amount <= 0:
		return nil, invalid("amount", "must be greater than 0")
	}
	return a, nil
}

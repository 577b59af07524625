package reconcile

import (
	"context"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// HandleEvent reconciles the account of a deposit, a reversal or a new receivable,
// and ignores other events. Pass it to [webhook.NewHandler]. Events may come in any
// order and any number of times, so the handler needs no journal.
//
// A lost event, or a rule that waits for days, is left to [Reconciler.Run].
func (r *Reconciler) HandleEvent(ctx context.Context, event *webhook.Event) error {
	switch event.Type {
	case webhook.MovementCreated:
		movement, err := event.Movement()
		if err != nil {
			return err
		}
		return r.handleMovement(ctx, movement)
	case webhook.ReceivableCreated:
		receivable, err := event.Receivable()
		if err != nil {
			return err
		}
		_, err = r.RunAccount(ctx, receivable.AccountID, Options{})
		return err
	}
	return nil
}

func (r *Reconciler) handleMovement(ctx context.Context, m *maxpay.Movement) error {
	isPayment := m.Operation == maxpay.OperationDeposit || m.Operation == maxpay.OperationRollback
	if !isPayment || m.AccountID == 0 {
		return nil
	}
	j := r.newJob(Options{})
	j.announced = m
	// On a shared account, one request finds the payer's branches, however many clients
	// the company has. The other customers' documents are then not all known, so their deposits wait.
	if payer, err := maxpay.NormalizeTaxID(m.CounterParty.TaxID); err == nil {
		j.clients = maxpay.ClientFilter{TaxID: payer}
		j.appliesRules = func(p *party) bool { return p.TaxID == payer || p.isOnlyDebtor }
	}
	_, err := j.runAccount(ctx, m.AccountID)
	return err
}

// addAnnounced adds the event's movement to a list that does not show it yet.
func (j *job) addAnnounced(s *snapshot) {
	if j.announced != nil && !slices.ContainsFunc(s.movements, func(m *maxpay.Movement) bool { return m.ID == j.announced.ID }) {
		s.movements = append(s.movements, j.announced)
	}
}

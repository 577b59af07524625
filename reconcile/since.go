package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// ErrSinceDiffers refuses a [Config.Since] that is not the day with which the books were kept. An earlier
// day would pay new invoices with old deposits, and a later one would hide unapplied money. See [Options.ChangeSince].
var ErrSinceDiffers = errors.New("the books were kept with another starting day")

// loadSince takes the day from the configuration, or else from the books. They keep it
// because a single run without it would pay new invoices with the old deposits.
func (j *job) loadSince(ctx context.Context, facts factSet, hasEntries bool) error {
	fact, hasDay := facts.get(factSince, companyAccountID)
	if hasDay {
		j.since = maxpay.DateOf(fact.Noted.UTC())
	}
	if j.givenSince.IsZero() || j.givenSince == j.since {
		return nil
	}
	mayChange := j.ChangeSince || j.DryRun
	switch {
	case hasDay && !mayChange:
		return fmt.Errorf("reconcile: %w: %s, and not %s", ErrSinceDiffers, j.since, j.givenSince)
	case hasEntries && !mayChange:
		return fmt.Errorf("reconcile: %w: that of the first deposit, and not %s", ErrSinceDiffers, j.givenSince)
	}
	j.since = j.givenSince
	return j.storeCompanyFact(ctx, factSince, j.since.Time(time.UTC))
}

// leaveOutPaidBeforeSince marks the documents whose payment belongs to the time before
// [Config.Since]. Someone may set one to PAID long after its deposit, so each deposit that is
// left out also takes the oldest such invoice of its amount.
func (l *ledger) leaveOutPaidBeforeSince() {
	for _, p := range l.parties {
		paidByAmount := map[int64][]*document{}
		for _, d := range p.documents {
			d.isLeftOut = d.paidElsewhere && dayOf(l.paidAt(d)).Cmp(l.since) < 0
			if d.paidElsewhere && !d.isNote() && d.used == 0 {
				paidByAmount[d.total()] = append(paidByAmount[d.total()], d)
			}
		}
		for _, d := range p.deposits {
			paid := paidByAmount[d.cents]
			if l.isLeftOut(d) && d.reversal == nil && len(paid) > 0 && paid[0].date.Cmp(d.date) <= 0 {
				paid[0].isLeftOut = true
				paidByAmount[d.cents] = paid[1:]
			}
		}
	}
}

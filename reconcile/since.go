package reconcile

import (
	"context"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// loadSince takes the day from the configuration, or else from the books. They keep it
// because a single run without it would pay new invoices with the old deposits.
func (j *job) loadSince(ctx context.Context) error {
	facts, err := j.books.AccountFacts(ctx, companyAccountID)
	if err != nil {
		return err
	}
	if fact, found := newFactSet(facts).get(factSince, companyAccountID); found {
		j.since = maxpay.DateOf(fact.Noted.UTC())
	}
	if j.givenSince.IsZero() || j.givenSince == j.since {
		return nil
	}
	j.since = j.givenSince
	if j.DryRun {
		return nil
	}
	fact := sqljournal.Fact{AccountID: companyAccountID, Kind: factSince, SubjectID: companyAccountID, Noted: j.since.Time(time.UTC)}
	return j.books.UpdateFacts(ctx, []sqljournal.Fact{fact}, nil)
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

package reconcile

import (
	"context"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal"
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
	fact := journal.Fact{AccountID: companyAccountID, Kind: factSince, SubjectID: companyAccountID, Noted: j.since.Time(time.UTC)}
	return j.books.UpdateFacts(ctx, []journal.Fact{fact}, nil)
}

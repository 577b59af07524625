package payout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// plan is what a run has to do. Making it uses no network.
type plan struct {
	sourceID int64
	today    maxpay.Date
	// stored has the transfers of each external id.
	stored map[string]history
	// queues has the rows to send. Those of one queue go one after another.
	queues [][]*Row
	// resent has those of them that an earlier attempt left in doubt.
	resent map[*Row]bool
}

// history is the transfers of one external id, oldest first. All but one should have failed.
type history []*maxpay.Transfer

// current returns the live transfer, or else the newest.
func (h history) current() *maxpay.Transfer {
	if i := slices.IndexFunc(h, isLive); i >= 0 {
		return h[i]
	}
	return h[len(h)-1]
}

func (h history) liveIDs() []int64 {
	return xslices.Map(xslices.Filter(h, isLive), func(t *maxpay.Transfer) int64 { return t.ID })
}

// newPlan gives every row an outcome, which is ToPay for those that are to be sent.
func newPlan(rows []*Row, sourceID int64, snapshot *maxpay.TransferSnapshot, opts Options) (*plan, error) {
	p := &plan{sourceID: sourceID, today: maxpay.DateOf(snapshot.Time.In(lenient.Argentina)), stored: map[string]history{}, resent: map[*Row]bool{}}
	slices.SortFunc(snapshot.Transfers, func(a, b *maxpay.Transfer) int {
		return cmp.Or(a.CreationDate.Compare(b.CreationDate), cmp.Compare(a.ID, b.ID))
	})
	for _, t := range snapshot.Transfers {
		if t.ExternalID != "" {
			p.stored[t.ExternalID] = append(p.stored[t.ExternalID], t)
		}
	}

	recipients := groupByRecipient(rows, opts.Run)
	p.matchPlaces(recipients)
	p.matchRetypedIDs(rows, snapshot.Transfers)
	rowless := p.rowlessFailures(rows, opts.Run)
	if err := p.checkRetries(rows, rowless, opts.RetryFailed); err != nil {
		return nil, err
	}
	for _, row := range rows {
		if row.Outcome != Conflict {
			p.decide(row, opts.RetryFailed)
			p.questionReusedName(row, opts.Run, snapshot.Time)
		}
	}
	unretried := map[maxpay.Amount]*maxpay.Transfer{}
	for _, transfers := range rowless {
		if t := transfers.current(); !slices.Contains(opts.RetryFailed, t.ID) {
			unretried[t.Amount] = t
		}
	}
	others := newPastTransfers(snapshot, rows, opts.Run)
	for _, row := range rows {
		if row.Outcome != ToPay {
			continue
		}
		row.NewRecipient = !others.everPaid(row.Payment)
		reason := others.repeatedBy(row.Payment)
		if t := unretried[row.Payment.Amount]; t != nil && reason == nil && row.Transfer == nil {
			reason = withOption(naming(failedElsewhere, t), option.RetryFailed, t.ID)
		}
		if reason != nil && !opts.AllowRepeat {
			row.finish(Held, reason)
		}
	}

	for _, row := range rows {
		if row.Outcome == ToPay && !row.lacksID() {
			p.queues = append(p.queues, []*Row{row})
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(recipients)) {
		p.queueAtFreePlaces(prefix, recipients[prefix])
	}
	p.heedDoubts(rows, snapshot.Doubts)
	return p, nil
}

// matchRetypedIDs ends as a conflict each row whose transfer has its id in another spelling.
func (p *plan) matchRetypedIDs(rows []*Row, transfers []*maxpay.Transfer) {
	byLooseID := xslices.GroupBy(transfers, func(t *maxpay.Transfer) string { return looseID(t.ExternalID) })
	for _, row := range rows {
		own, alike := p.stored[row.ExternalID], byLooseID[looseID(row.Payment.ID)]
		if row.lacksID() || len(alike) == 0 || slices.ContainsFunc(own, isLive) {
			continue
		}
		if t := history(alike).current(); isLive(t) || len(own) == 0 {
			row.ExternalID, row.Transfer = t.ExternalID, t
			row.finish(Conflict, naming(idRetyped, t))
		}
	}
}

// checkRetries refuses an id that is no failed transfer of these rows, since it was surely mistyped.
func (p *plan) checkRetries(rows []*Row, rowless []history, ids []int64) error {
	failed := map[int64]bool{}
	for _, t := range slices.Concat(rowless...) {
		failed[t.ID] = true
	}
	for _, row := range rows {
		for _, t := range p.stored[row.ExternalID] {
			failed[t.ID] = !isLive(t)
		}
	}
	for _, id := range ids {
		if !failed[id] {
			return fmt.Errorf("%s names transfer %d, which is not a failed or cancelled transfer of these payments: %w", option.RetryFailed, id, ErrOptions)
		}
	}
	return nil
}

func (p *plan) decide(row *Row, retries []int64) {
	transfers := p.stored[row.ExternalID]
	if len(transfers) == 0 {
		row.finish(ToPay, nil)
		if date := row.Payment.Date; !date.IsZero() && date.Cmp(p.today) < 0 {
			row.Reason = outcome.Fill(datePassed, date)
		}
		return
	}

	current := transfers.current()
	p.judge(row, current)
	if live := transfers.liveIDs(); len(live) > 1 {
		row.finish(Conflict, outcome.Fill(paidTwice, live))
	}
	// Only the newest failure counts, so an id that has had its retry allows no other.
	if row.Outcome == Failed && slices.Contains(retries, current.ID) {
		row.finish(ToPay, outcome.Fill(paysAgain, current.ID))
	}
}

// judge ends a row that has a transfer. One that failed may differ, since the row may have been corrected.
func (p *plan) judge(row *Row, t *maxpay.Transfer) {
	row.follow(t)
	if differences := p.differences(row, t); len(differences) > 0 && isLive(t) {
		row.finish(Conflict, describe(changed, t, differences[0]))
	}
}

func (p *plan) differences(row *Row, t *maxpay.Transfer) []maxpay.Difference {
	differences := p.params(row).Compare(t)
	// With no id, nothing else tells a recipient's equal amounts apart.
	stored, wanted := t.Description, row.Payment.Description
	if row.lacksID() && stored != "" && wanted != "" && stored != wanted {
		differences = append(differences, maxpay.Difference{Field: "description", Stored: stored, Wanted: wanted})
	}
	return differences
}

func describe(reason *Reason, t *maxpay.Transfer, d maxpay.Difference) *Reason {
	return outcome.Fill(reason, t.ID, d.Field, d.Stored, d.Wanted)
}

// revision passes over the row's transfers, which have all failed if it is to be sent.
func (p *plan) revision(row *Row) int { return len(p.stored[row.ExternalID]) }

// paramsToSend leaves out a date that has come, since what the server does with one is not documented.
func (p *plan) paramsToSend(row *Row) maxpay.TransferParams {
	params := p.params(row)
	if params.ScheduledDate.Cmp(p.today) <= 0 {
		params.ScheduledDate = maxpay.Date{}
	}
	return params
}

func (p *plan) params(row *Row) maxpay.TransferParams {
	payment := row.Payment
	to := maxpay.Destination{CBUCVU: payment.CBU, CounterParty: maxpay.Payee{Name: payment.Name, TaxID: payment.TaxID}}
	if payment.CBU == "" {
		to.Alias = payment.Alias
	}
	return maxpay.TransferParams{
		ExternalID: row.ExternalID, SourceAccountID: p.sourceID, Amount: payment.Amount,
		Destination: to, Description: payment.Description, ScheduledDate: payment.Date,
	}
}

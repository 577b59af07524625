package payout

import (
	"cmp"
	"slices"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// groupByRecipient returns the rows that have no id, under their recipientPrefix and in the order of their places.
func groupByRecipient(rows []*Row, run string) map[string][]*Row {
	withNoID := xslices.Filter(rows, (*Row).lacksID)
	recipients := xslices.GroupBy(withNoID, func(row *Row) string { return recipientPrefix(run, row.Payment) })
	for _, group := range recipients {
		slices.SortStableFunc(group, byContent)
	}
	return recipients
}

// matchPlaces gives each row the place that it was paid under, if it was. It goes by
// content, since removing or adding a row would shift a count of the rows.
func (p *plan) matchPlaces(recipients map[string][]*Row) {
	taken := map[string][]*maxpay.Transfer{}
	for externalID, transfers := range p.stored {
		if prefix := prefixOf(externalID); recipients[prefix] != nil {
			taken[prefix] = append(taken[prefix], transfers.current())
		}
	}
	for prefix, transfers := range taken {
		slices.SortFunc(transfers, func(a, b *maxpay.Transfer) int { return cmp.Compare(a.ID, b.ID) })
		p.matchRecipient(recipients[prefix], transfers)
	}
}

func (p *plan) matchRecipient(rows []*Row, transfers []*maxpay.Transfer) {
	fits := func(row *Row, t *maxpay.Transfer) bool {
		return row.Payment.Amount == t.Amount && len(p.differences(row, t)) == 0
	}
	isExact := func(row *Row, t *maxpay.Transfer) bool {
		return row.Payment.Description == t.Description && fits(row, t)
	}
	anyPair := func(*Row, *maxpay.Transfer) bool { return true }
	live := xslices.Filter(transfers, isLive)
	failed := slices.DeleteFunc(transfers, isLive)

	// A row that could be either is the one that was paid, not the one that failed.
	rows, live = pair(rows, live, isExact)
	rows, live = pair(rows, live, fits)
	rows, failed = pair(rows, failed, isExact)
	rows, failed = pair(rows, failed, fits)
	if len(live) == 0 {
		pair(rows, failed, anyPair) // rows that were corrected after failing
		return
	}
	// Any of the rows that are left may be the paid one, edited.
	for _, row := range rows {
		row.finish(Conflict, describe(changedOrAdded, live[0], p.differences(row, live[0])[0]))
	}
}

// rowlessFailures returns the places of this run that failed and have no row, as when a recipient was corrected.
func (p *plan) rowlessFailures(rows []*Row, run string) []history {
	if runName(run) == "" {
		return nil
	}
	hasRow := map[string]bool{}
	for _, row := range rows {
		hasRow[row.ExternalID] = true
	}
	prefix := runPrefix(run)
	var failures []history
	for externalID, transfers := range p.stored {
		if strings.HasPrefix(externalID, prefix) && !hasRow[externalID] && !isLive(transfers.current()) {
			failures = append(failures, transfers)
		}
	}
	slices.SortFunc(failures, func(a, b history) int { return cmp.Compare(a.current().ID, b.current().ID) })
	return failures
}

// pair gives each row the external id of the first free transfer that matches it, and returns what is left of both.
func pair(rows []*Row, transfers []*maxpay.Transfer, matches func(*Row, *maxpay.Transfer) bool) ([]*Row, []*maxpay.Transfer) {
	var unpaired []*Row
	for _, row := range rows {
		i := slices.IndexFunc(transfers, func(t *maxpay.Transfer) bool { return matches(row, t) })
		if i < 0 {
			unpaired = append(unpaired, row)
			continue
		}
		row.ExternalID = transfers[i].ExternalID
		transfers = slices.Delete(transfers, i, i+1)
	}
	return unpaired, transfers
}

// queueAtFreePlaces gives a recipient's new rows the lowest places that have no transfer, and puts them in one
// queue, behind the rows that are paid again.
//
// So a new transfer that is on its way, and in no list yet, always has the lowest free place. Whatever is
// done to the sheet meanwhile, the next run tries that place first, and the key stops it.
// That holds even if the journal is lost, when [plan.heedDoubts] knows of no doubt.
func (p *plan) queueAtFreePlaces(prefix string, rows []*Row) {
	var retries, added []*Row
	place := 0
	for _, row := range rows {
		switch {
		case row.Outcome != ToPay:
		case row.ExternalID != "":
			retries = append(retries, row)
		default:
			place = p.nextFreePlace(prefix, place)
			row.ExternalID = placeID(prefix, place)
			added = append(added, row)
		}
	}
	if queue := slices.Concat(retries, added); len(queue) > 0 {
		p.queues = append(p.queues, queue)
	}
}

func (p *plan) nextFreePlace(prefix string, after int) int {
	place := after + 1
	for len(p.stored[placeID(prefix, place)]) > 0 {
		place++
	}
	return place
}

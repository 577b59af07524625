package payout

import (
	"context"
	"slices"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// heedDoubts corrects the plan for transfers that the journal has as sent, and that no list shows yet.
//
// A failed transfer's place goes to any row that is left over, so after an edit a row
// that is on its way can get another place than the one that it was sent under.
func (p *plan) heedDoubts(ctx context.Context, transfers *maxpay.TransferService) error {
	var suspects []string
	for _, row := range p.found {
		if row.Outcome == Failed && !row.lacksID() {
			suspects = append(suspects, row.ExternalID)
		}
	}
	for prefix, failed := range p.failedPlaces {
		suspects = append(suspects, failed...)
		suspects = append(suspects, placeID(prefix, p.nextFreePlace(prefix, 0)))
	}

	onItsWay := map[string]bool{}
	doubtsByPrefix := map[string][]string{}
	for _, externalID := range suspects {
		mayArrive, err := transfers.MayArrive(ctx, externalID, len(p.stored[externalID]))
		if err != nil {
			return err
		}
		if mayArrive {
			onItsWay[externalID] = true
			prefix := prefixOf(externalID)
			doubtsByPrefix[prefix] = append(doubtsByPrefix[prefix], externalID)
		}
	}

	for _, row := range p.found {
		if row.Outcome == Failed && onItsWay[row.ExternalID] {
			row.finish(Unknown, outcome.Fill(retryOnItsWay, row.Transfer.ID))
		}
	}
	var queues [][]*Row
	for _, queue := range p.queues {
		row := queue[0]
		if row.lacksID() {
			queues = append(queues, doubtsFirst(queue, doubtsByPrefix[prefixOf(row.ExternalID)]))
			continue
		}
		reason, err := p.doubtUnderZeros(ctx, transfers, row.ExternalID)
		if err != nil {
			return err
		}
		if reason != nil {
			row.finish(Unknown, reason)
			continue
		}
		queues = append(queues, queue)
	}
	p.queues = queues
	return nil
}

// doubtsFirst puts first the rows whose places are in doubt, so that the others go only once
// those are settled. If no row is to be sent under one of those places, it leaves the queue empty.
func doubtsFirst(queue []*Row, doubts []string) []*Row {
	for _, externalID := range doubts {
		i := slices.IndexFunc(queue, func(row *Row) bool { return row.ExternalID == externalID })
		if i < 0 {
			for _, row := range queue {
				row.finish(NotAttempted, outcome.Fill(behindADoubt, externalID))
			}
			return nil
		}
		queue = slices.Concat(queue[i:i+1], queue[:i], queue[i+1:])
	}
	return queue
}

// doubtUnderZeros names a transfer that may still arrive under the id as it was before
// a spreadsheet dropped its leading zeros, or returns nil. A journal can only be asked by key.
func (p *plan) doubtUnderZeros(ctx context.Context, transfers *maxpay.TransferService, id string) (*Reason, error) {
	const mostDigits = 15 // a spreadsheet keeps no more
	if strings.Trim(id, "0123456789") != "" {
		return nil, nil
	}
	for padded := "0" + id; len(padded) <= mostDigits; padded = "0" + padded {
		mayArrive, err := transfers.MayArrive(ctx, padded, len(p.stored[padded]))
		if err != nil {
			return nil, err
		}
		if mayArrive {
			return outcome.Fill(sentWithZeros, padded), nil
		}
	}
	return nil, nil
}

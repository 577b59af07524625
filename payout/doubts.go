package payout

import (
	"cmp"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// heedDoubts keeps back each row that may be a transfer which was sent, and which no list shows yet.
// No option overrides it, and it lasts no longer than the doubt.
func (p *plan) heedDoubts(rows []*Row, doubts []*maxpay.TransferDoubt) {
	toPay := xslices.Filter(rows, func(row *Row) bool { return row.Outcome == ToPay })

	// A row that goes again under the same key with the same body cannot be paid twice, and settles its doubt.
	var unexplained []*maxpay.TransferDoubt
	for _, doubt := range doubts {
		i := slices.IndexFunc(toPay, func(row *Row) bool { return p.hasKeyOf(row, doubt) && p.hasBodyOf(row, doubt) })
		if i < 0 {
			unexplained = append(unexplained, doubt)
			continue
		}
		p.resent[toPay[i]] = true
		toPay = slices.Delete(toPay, i, i+1)
	}

	// Two rows of a file are two payments, so one row that has a doubt's body clears the others.
	unmatched := slices.Clone(toPay)
	byName := xslices.GroupBy(toPay, func(row *Row) string { return looseName(row.ExternalID) })
	for _, doubt := range unexplained {
		suspects := slices.Clone(byName[looseName(doubt.ExternalID)])
		if i := slices.IndexFunc(unmatched, func(row *Row) bool { return p.hasBodyOf(row, doubt) }); i >= 0 {
			suspects = append(suspects, unmatched[i])
			unmatched = slices.Delete(unmatched, i, i+1)
		} else {
			suspects = append(suspects, withAmountOf(doubt, toPay)...)
		}
		reason := mayBeOnItsWay(doubt)
		for _, row := range suspects {
			row.finish(Unknown, reason)
		}
		for _, row := range rows {
			if row.Outcome == Failed && row.ExternalID == doubt.ExternalID {
				row.finish(Unknown, outcome.Fill(retryOnItsWay, row.Transfer.ID))
			}
		}
	}
	p.cutQueues()
}

func (p *plan) hasKeyOf(row *Row, doubt *maxpay.TransferDoubt) bool {
	return row.ExternalID == doubt.ExternalID && p.revision(row) == doubt.Revision
}

// hasBodyOf tries the row with its date too, which may have come since it was sent.
func (p *plan) hasBodyOf(row *Row, doubt *maxpay.TransferDoubt) bool {
	return doubt.WasSentAs(p.paramsToSend(row)) || doubt.WasSentAs(p.params(row))
}

// withAmountOf returns all the rows if the amount is not known.
func withAmountOf(doubt *maxpay.TransferDoubt, rows []*Row) []*Row {
	return xslices.Filter(rows, func(row *Row) bool { return doubt.Amount == nil || *doubt.Amount == row.Payment.Amount })
}

func mayBeOnItsWay(doubt *maxpay.TransferDoubt) *Reason {
	nextMinute := doubt.Until.Truncate(time.Minute).Add(time.Minute)
	return outcome.Fill(inDoubt, cmp.Or(doubt.ExternalID, doubt.Key), nextMinute.In(lenient.Argentina).Format("15:04"))
}

// cutQueues ends each queue at its first row that is kept back. See [plan.queueAtFreePlaces].
func (p *plan) cutQueues() {
	for i, queue := range p.queues {
		end := slices.IndexFunc(queue, func(row *Row) bool { return row.Outcome != ToPay })
		if end < 0 {
			continue
		}
		for _, row := range queue[end:] {
			if row.Outcome == ToPay {
				row.finish(NotAttempted, outcome.Fill(behindAnother, queue[end].Payment.Line))
			}
		}
		p.queues[i] = queue[:end]
	}
}

package payout

import (
	"slices"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// repeatWindow is how long a transfer holds back a row that looks like it.
const repeatWindow = 7 * day

// pastTransfers is what the company's transfers say of a row that has none.
type pastTransfers struct {
	now time.Time
	run string
	// paid has the CBUs and aliases that a completed transfer went to, in small letters.
	paid map[string]bool
	// cbuOfAlias has the accounts of which a transfer shows both names.
	cbuOfAlias map[string]string
	// outside has the live transfers that are no row's, oldest first, under each name of their recipient.
	outside map[likeness][]*maxpay.Transfer
	// disputed has the external ids whose row is in conflict. If the rows were renumbered, their transfers paid other rows.
	disputed map[string]bool
	// leftByRun has, by amount, one of those that bears this run's name.
	leftByRun map[maxpay.Amount]*maxpay.Transfer
}

// likeness is an amount and a recipient's CBU, alias or CUIT.
type likeness struct {
	amount    maxpay.Amount
	recipient string
}

func newPastTransfers(snapshot *maxpay.TransferSnapshot, rows []*Row, run string) *pastTransfers {
	past := &pastTransfers{
		now: snapshot.Time, run: run, paid: map[string]bool{}, cbuOfAlias: map[string]string{}, disputed: map[string]bool{},
		outside: map[likeness][]*maxpay.Transfer{}, leftByRun: map[maxpay.Amount]*maxpay.Transfer{},
	}
	inFile := map[string]bool{}
	for _, row := range rows {
		if row.ExternalID != "" {
			inFile[row.ExternalID] = row.Outcome != Conflict
			past.disputed[row.ExternalID] = row.Outcome == Conflict
		}
	}
	for _, t := range snapshot.Transfers {
		to, alias := t.Destination, strings.ToLower(t.Destination.Alias)
		if to.CBUCVU != "" && alias != "" {
			past.cbuOfAlias[alias] = to.CBUCVU
		}
		if t.Status == maxpay.TransferCompleted {
			past.paid[to.CBUCVU], past.paid[alias] = true, true
		}
	}

	hasRun, prefix := runName(run) != "", runPrefix(run)
	for _, t := range snapshot.Transfers {
		if inFile[t.ExternalID] || !isLive(t) {
			continue
		}
		for _, name := range past.names(t.Destination.CBUCVU, t.Destination.Alias, t.Destination.CounterParty.TaxID) {
			key := likeness{t.Amount, name}
			past.outside[key] = append(past.outside[key], t)
		}
		if hasRun && strings.HasPrefix(t.ExternalID, prefix) {
			past.leftByRun[t.Amount] = t
		}
	}
	return past
}

// names returns all that a recipient is known by.
func (past *pastTransfers) names(cbu, alias, taxID string) []string {
	alias = strings.ToLower(alias)
	return xslices.Filter([]string{cbu, alias, past.cbuOfAlias[alias], taxID}, func(name string) bool { return name != "" })
}

// everPaid leaves the CUIT out: a known supplier at a new account is just what a person should check.
func (past *pastTransfers) everPaid(p Payment) bool { return past.paid[strings.ToLower(p.Recipient())] }

// repeatedBy names a transfer that the payment may repeat, or returns nil.
func (past *pastTransfers) repeatedBy(p Payment) *Reason {
	var alike []*maxpay.Transfer
	for _, name := range past.names(p.CBU, p.Alias, p.TaxID) {
		alike = append(alike, past.outside[likeness{p.Amount, name}]...)
	}
	for _, t := range alike {
		if past.isRecent(t, p) || past.disputed[t.ExternalID] {
			return naming(looksRepeated, t)
		}
	}
	// Nothing may show that an alias and a CBU are one account, so within a run the amount is enough.
	if t := past.leftByRun[p.Amount]; t != nil {
		return naming(recipientChanged, t)
	}
	for _, t := range slices.Backward(alike) {
		if past.mayRepeatSheet(t, p) {
			return naming(sheetRepeated, t)
		}
	}
	return nil
}

// isRecent reports whether the transfer's money is still to move, or moved within the window or since the payment's own date.
func (past *pastTransfers) isRecent(t *maxpay.Transfer, p Payment) bool {
	if !t.Status.IsFinal() || t.CreationDate.IsZero() {
		return true
	}
	since := past.now.Add(-repeatWindow)
	if due := p.Date.Time(lenient.Argentina); !p.Date.IsZero() && due.Before(since) {
		since = due
	}
	return !t.CreationDate.Before(since) || !t.ExecutionDate.Before(since) || !t.ScheduledDate.Time(lenient.Argentina).Before(since)
}

func naming(reason *Reason, t *maxpay.Transfer) *Reason {
	return outcome.Fill(reason, t.ID, t.ExternalID, maxpay.DateOf(t.CreationDate.In(lenient.Argentina)))
}

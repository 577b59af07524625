package reconcile

import (
	"context"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// Books that are new cannot tell a first run from one after a lost journal. Either way,
// someone may have applied the deposits that came before them.

// clockMargin allows for the server's clock, which dates its documents, being ahead of the one that dates the books.
const clockMargin = time.Minute

// loadBooks reads what the books hold about the whole company, and stores what a first run adds.
func (j *job) loadBooks(ctx context.Context) error {
	// The entries are read first: a run that has added one has stored its day already.
	first, err := j.books.EntriesAfter(ctx, 0, 1)
	if err != nil {
		return err
	}
	stored, err := j.books.AccountFacts(ctx, companyAccountID)
	if err != nil {
		return err
	}
	facts := newFactSet(stored)
	if err := j.loadSince(ctx, facts, len(first) > 0); err != nil {
		return err
	}
	_, announced := facts.get(factAnnounced, companyAccountID)
	j.booksAreNew = !announced
	if opened, found := facts.get(factOpened, companyAccountID); found {
		j.booksOpened = opened.Noted
		return nil
	}
	j.booksOpened = j.client.Now()
	return j.storeCompanyFact(ctx, factOpened, j.booksOpened)
}

// storeCompanyFact does nothing in a dry run.
func (j *job) storeCompanyFact(ctx context.Context, kind string, noted time.Time) error {
	if j.DryRun {
		return nil
	}
	fact := sqljournal.Fact{AccountID: companyAccountID, Kind: kind, SubjectID: companyAccountID, Noted: noted}
	return j.books.UpdateFacts(ctx, []sqljournal.Fact{fact}, nil)
}

var earlierBooks = Words{
	"these books are new, but invoices were marked paid before them. If that was done with another journal, what people decided there and its " +
		"starting day are not here, and receipts start again from the first deposit: go back to that journal, or restore its backup",
	"este registro es nuevo, pero ya había facturas marcadas como pagadas. Si se hizo con otro journal, aquí faltan las decisiones tomadas " +
		"en él y su fecha de inicio, y los recibos vuelven a empezar desde el primer depósito: vuelva a usar ese journal, o restaure su copia",
}

// announceNewBooks is for a run of the whole company, since nobody reads an event's result.
func (j *job) announceNewBooks(result *Result, outcomes []accountOutcome) {
	result.NewBooks = j.booksAreNew
	if j.booksAreNew && slices.ContainsFunc(outcomes, func(o accountOutcome) bool { return o.wasReconciledBefore }) {
		result.Problems = append(result.Problems, Problem{Kind: ProblemNewBooks, Words: earlierBooks})
	}
}

// closedBefore returns the invoices that were PAID or SETTLED by the time that the books were opened.
func (l *ledger) closedBefore(opened time.Time) []*document {
	return xslices.Filter(l.documents, func(d *document) bool {
		isClosed := d.paidElsewhere || (d.Status == maxpay.ReceivableSettled && d.closedBy == nil)
		return isClosed && !d.isNote() && !d.isLeftOut && l.paidAt(d).Before(opened.Add(clockMargin))
	})
}

// wasReconciledBefore reports whether an invoice was set to PAID after a deposit, and before the books were opened.
func (l *ledger) wasReconciledBefore(opened time.Time) bool {
	first := slices.IndexFunc(l.deposits, func(d *deposit) bool { return !l.isLeftOut(d) })
	return first >= 0 && slices.ContainsFunc(l.closedBefore(opened), func(d *document) bool {
		return d.paidElsewhere && !l.paidAt(d).Before(l.deposits[first].time)
	})
}

// mayPayTwice returns the deposits to keep from the rules, if their entries pay an open document with one that
// may have paid another already: an invoice that was closed after it, before the books, and that nothing explains.
func (l *ledger) mayPayTwice(byRules []*Entry, opened time.Time) []*deposit {
	unexplained := stillOpen(l.closedBefore(opened))
	mayBeSpent := func(d *deposit) bool {
		wasDecided := slices.ContainsFunc(l.inForce(d.entries), (*Entry).isByPerson)
		return !wasDecided && slices.ContainsFunc(unexplained, func(invoice *document) bool {
			// On a shared account, a person may have given it to another customer.
			fits := invoice.party == d.party || invoice.unexplained() == d.cents
			return fits && !l.paidAt(invoice).Before(d.time)
		})
	}
	isOpen := func(part DocumentPart) bool { return l.documentByID[part.ID].isUnpaidOnServer() }

	var suspects []*deposit
	for _, entry := range byRules {
		if !slices.ContainsFunc(entry.Documents, isOpen) {
			continue
		}
		for _, part := range entry.Deposits {
			if d := l.depositByID[part.ID]; !part.Amount.IsZero() && mayBeSpent(d) {
				suspects = append(suspects, d)
			}
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	// The next plan would give the same documents to these, one plan for each.
	for _, party := range l.parties {
		suspects = append(suspects, xslices.Filter(l.waiting(party), mayBeSpent)...)
	}
	return suspects
}

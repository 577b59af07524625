package reconcile

import (
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// The kinds of fact: what the server's present state cannot tell a later run.
// They are stored. The subject is a document, unless the comment says otherwise.
const (
	// factPaidElsewhere outlasts the settlement that turns PAID into SETTLED. Its time
	// is when the document had last changed, as the first run to see the PAID found it.
	factPaidElsewhere = "paid-elsewhere"
	// factReopened says that our PAID is gone, so a later one is someone else's.
	factReopened = "reopened"
	// factReversed is about a deposit whose reversal came in an event.
	factReversed = "reversed"
	// factSending is about a run, by a random id, whose PAID may still reach the server.
	factSending = "sending"
	// factSince is about the company. Its time is midnight, in UTC, of [Config.Since].
	factSince = "since"
	// factOpened is about the company. Its time is that of the first call that could write in the books.
	factOpened = "opened"
	// factAnnounced is about the company, and says that a whole run has reported its books as new.
	factAnnounced = "announced"
)

// companyAccountID is where the facts about the whole company are filed. No account has this id.
const companyAccountID = 0

// factRefused says that the server does not allow an action on a document.
func factRefused(action Action) string { return "refused-" + string(action) }

// A run gives up on an account's changes after sendingLimit. What it sent is taken
// to have arrived, or to be lost, after sendingLife.
const (
	sendingLimit = 30 * time.Minute
	sendingLife  = time.Hour
)

type factKey struct {
	kind      string
	subjectID int64
}

type factSet map[factKey]sqljournal.Fact

func newFactSet(facts []sqljournal.Fact) factSet {
	set := make(factSet, len(facts))
	for _, fact := range facts {
		set[factKey{fact.Kind, fact.SubjectID}] = fact
	}
	return set
}

func (s factSet) get(kind string, subjectID int64) (sqljournal.Fact, bool) {
	fact, found := s[factKey{kind, subjectID}]
	return fact, found
}

// hasSince reports whether a fact was noted by a run that knew of an entry. A nil entry asks for any.
func (s factSet) hasSince(kind string, subjectID int64, entry *Entry) bool {
	fact, found := s.get(kind, subjectID)
	return found && (entry == nil || fact.Number >= entry.Number)
}

// senders returns the runs whose changes may still arrive, and those that are long dead.
func (s factSet) senders(now time.Time) (live, dead []sqljournal.Fact) {
	for key, fact := range s {
		switch {
		case key.kind != factSending:
		case now.Sub(fact.Noted) < sendingLife:
			live = append(live, fact)
		default:
			dead = append(dead, fact)
		}
	}
	return live, dead
}

func (l *ledger) newFact(kind string, subjectID int64) sqljournal.Fact {
	return sqljournal.Fact{AccountID: l.account.ID, Kind: kind, SubjectID: subjectID, Number: l.lastNumber(), Noted: l.now}
}

// mayShowOurPaid reports whether a PAID on the server would be one that a run set.
func (l *ledger) mayShowOurPaid(d *document) bool {
	return d.closedBy != nil && !l.facts.hasSince(factReopened, d.ID, d.closedBy)
}

func (l *ledger) isPaidElsewhere(d *document) bool {
	switch {
	case d.isUnpaidOnServer() || d.Status == maxpay.ReceivableDisabled || l.mayShowOurPaid(d):
		return false
	case d.Status == maxpay.ReceivablePaid:
		return true
	}
	return l.facts.hasSince(factPaidElsewhere, d.ID, d.closedBy)
}

// paidAt is the latest that someone else can have set a document to PAID.
func (l *ledger) paidAt(d *document) time.Time {
	if !l.facts.hasSince(factPaidElsewhere, d.ID, d.closedBy) {
		return d.ModificationDate
	}
	fact, _ := l.facts.get(factPaidElsewhere, d.ID)
	return fact.Noted
}

// observedFacts returns what the snapshot adds to the facts, and what it ends.
// It is to be called before anything is planned.
func (l *ledger) observedFacts() (store, remove []sqljournal.Fact) {
	liveSenders, remove := l.facts.senders(l.now)
	for _, d := range l.documents {
		known := l.facts.hasSince(factPaidElsewhere, d.ID, d.closedBy)
		if d.paidElsewhere && !known {
			paid := l.newFact(factPaidElsewhere, d.ID)
			paid.Noted = d.ModificationDate
			store = append(store, paid)
		}
		if d.isUnpaidOnServer() && known {
			remove = append(remove, l.newFact(factPaidElsewhere, d.ID))
		}
		if d.isUnpaidOnServer() && !d.isClosedByEntries() && l.mayShowOurPaid(d) && len(liveSenders) == 0 {
			store = append(store, l.newFact(factReopened, d.ID))
		}
	}
	return store, remove
}

package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// mostPlans is how often an account is planned again because other runs changed its books.
const mostPlans = 20

// job is one run's settings. Accounts share it, and do not change it.
type job struct {
	*Reconciler
	Options
	// These three are set by loadBooks, before any account is planned.
	since       maxpay.Date
	booksOpened time.Time
	booksAreNew bool

	certificatesByTaxID map[string][]Certificate
	certificateProblems []Problem
	// retentions are the company's, on any account, that may stand for one of the certificates.
	retentions retentionIndex
	// appliesRules says whose deposits the rules may place.
	appliesRules func(*party) bool
	// clients narrows the list of clients that one account may need.
	clients maxpay.ClientFilter
	// announced is the movement of the event that started the run, or nil.
	announced *maxpay.Movement
}

func (r *Reconciler) newJob(opts Options) *job {
	j := &job{Reconciler: r, Options: opts, appliesRules: func(*party) bool { return true }}
	j.retentions = newRetentionIndex()
	j.Certificates, j.certificateProblems = checkCertificates(opts.Certificates)
	j.certificatesByTaxID = xslices.GroupBy(j.Certificates, func(c Certificate) string { return c.TaxID })
	return j
}

// accountPlan is a ledger with its new entries, and what goes with them.
type accountPlan struct {
	*ledger
	newFacts, endedFacts []sqljournal.Fact
	refusedChoices       []Problem
}

// accountOutcome is one account's part of a result.
type accountOutcome struct {
	deposits         []DepositResult
	entries          []Entry
	changes          []Change
	problems         []Problem
	usedCertificates []Certificate
	// chosenDeposits are the ids in the choices that are this account's.
	chosenDeposits []int64
	// wasReconciledBefore is set only while the books are new.
	wasReconciledBefore bool
}

// reconcile plans an account, stores the plan and tells the server. If another
// run gets there first, it reads the account again and plans on what that one stored.
func (j *job) reconcile(ctx context.Context, s *snapshot) (accountOutcome, error) {
	var outcome accountOutcome
	for plans := 1; ; plans++ {
		err := j.reconcileOnce(ctx, s, &outcome)
		if !errors.Is(err, sqljournal.ErrBooksChanged) || plans == mostPlans {
			return outcome, err
		}
		s, err = j.readAccount(ctx, s.account, j.clients)
		if err != nil {
			return outcome, err
		}
	}
}

func (j *job) reconcileOnce(ctx context.Context, s *snapshot, outcome *accountOutcome) error {
	certificates, err := j.certificatesFor(ctx, s)
	if err != nil {
		return err
	}
	plan, err := j.plan(s, certificates)
	if err != nil {
		return err
	}

	var changes []Change
	if j.DryRun {
		changes = plannedChanges(plan.writes())
	} else {
		if err := j.store(ctx, plan); err != nil {
			return err
		}
		changes, err = j.tell(ctx, plan.ledger, plan.writes())
	}
	j.describe(plan, changes, outcome)
	return err
}

// certificatesFor returns, by CUIT, the certificates of an account's customers that no other account has taken.
func (j *job) certificatesFor(ctx context.Context, s *snapshot) (map[string][]Certificate, error) {
	certificates := map[string][]Certificate{}
	for _, taxID := range s.customerTaxIDs() {
		if len(j.certificatesByTaxID[taxID]) > 0 {
			certificates[taxID] = nil
		}
	}
	for taxID := range certificates {
		takenBy, err := j.books.ItemAccounts(ctx, usedCertificate, retentionPrefix(taxID))
		if err != nil {
			return nil, err
		}
		certificates[taxID] = xslices.Filter(j.certificatesByTaxID[taxID], func(c Certificate) bool {
			accountID, taken := takenBy[c.LegalNumber()]
			if taken {
				return accountID == s.account.ID
			}
			return !j.retentions.hasElsewhere(c, s.account.ID)
		})
	}
	return certificates, nil
}

// plan takes reversals, then a person's choices, then the rules. It only computes.
func (j *job) plan(s *snapshot, certificates map[string][]Certificate) (*accountPlan, error) {
	j.addAnnounced(s)
	l := newLedger(s, j.client.Now(), j.since)
	if l.holdsTooMuch() {
		return nil, errTooMuchMoney
	}
	plan := &accountPlan{ledger: l}
	plan.newFacts, plan.endedFacts = l.observedFacts()
	if m := j.announced; m != nil && m.Operation == maxpay.OperationRollback && m.OriginalMovementID != 0 {
		plan.newFacts = append(plan.newFacts, l.newFact(factReversed, m.OriginalMovementID))
	}

	l.applyReversals()
	for _, choice := range j.choicesFor(l) {
		before := len(plan.entries)
		plan.ledger = plan.replay(s, before)
		plan.undoFor(choice)
		plan.ledger = plan.replay(s, len(plan.entries))
		if problem := plan.applyChoice(choice); problem != nil {
			plan.refusedChoices = append(plan.refusedChoices, *problem)
			plan.ledger = plan.replay(s, before)
		}
	}
	plan.ledger = plan.replay(s, len(plan.entries))
	j.planRules(plan, s, certificates)
	return plan, nil
}

// planRules applies the rules, and again without the deposits that they may have used a second time.
func (j *job) planRules(plan *accountPlan, s *snapshot, certificates map[string][]Certificate) {
	holds := map[int64]Reason{}
	for _, problem := range plan.refusedChoices {
		holds[problem.DepositID] = ReasonChoiceRefused
	}
	before := len(plan.entries)
	for {
		for id, reason := range holds {
			plan.depositByID[id].hold = reason
		}
		plan.applyRules(xslices.Filter(plan.parties, j.appliesRules), certificates)
		suspects := plan.mayPayTwice(plan.entries[before:], j.booksOpened)
		if len(suspects) == 0 {
			return
		}
		for _, d := range suspects {
			holds[d.id] = ReasonBeforeBooks
		}
		plan.ledger = plan.replay(s, before)
	}
}

func (j *job) choicesFor(l *ledger) []Choice {
	return xslices.Filter(j.Choices, func(c Choice) bool { return l.depositByID[c.DepositID] != nil })
}

// store puts the entries in the books, all or none.
func (j *job) store(ctx context.Context, plan *accountPlan) error {
	if err := j.books.UpdateFacts(ctx, plan.newFacts, plan.endedFacts); err != nil {
		return err
	}
	planned := plan.planned()
	if len(planned) == 0 {
		// What looks like someone else's PAID may be that of a run that came after the books were read.
		return j.checkUnchanged(ctx, plan.ledger)
	}
	rows := make([]sqljournal.BookEntry, len(planned))
	for i, entry := range planned {
		row, err := plan.encodeEntry(entry)
		if err != nil {
			return err
		}
		rows[i] = row
	}
	firstCursor, err := j.books.Append(ctx, rows)
	if err != nil {
		return err
	}
	for i, entry := range planned {
		entry.Cursor = firstCursor + int64(i)
	}
	return nil
}

// describe adds a plan that was carried out to those before it.
func (j *job) describe(plan *accountPlan, changes []Change, outcome *accountOutcome) {
	for _, entry := range plan.planned() {
		outcome.entries = append(outcome.entries, *entry)
	}
	outcome.changes = append(outcome.changes, changes...)
	changed := map[int64]bool{}
	for _, entry := range outcome.entries {
		changed[entry.Number] = true
	}
	if j.announced == nil { // an event has nobody to read suggestions
		outcome.deposits = plan.depositResults(changed)
	}
	outcome.wasReconciledBefore = j.booksAreNew && plan.wasReconciledBefore(j.booksOpened)
	outcome.problems = slices.Concat(plan.refusedChoices, plan.problems(outcome.changes))
	for _, choice := range j.choicesFor(plan.ledger) {
		outcome.chosenDeposits = append(outcome.chosenDeposits, choice.DepositID)
	}
	for _, p := range plan.parties {
		used := xslices.Filter(j.certificatesByTaxID[p.TaxID], func(c Certificate) bool { return plan.accountsFor(p, c) })
		outcome.usedCertificates = append(outcome.usedCertificates, used...)
	}
}

// result joins the accounts' outcomes. Only a complete run can say that a deposit does not exist.
func (j *job) result(outcomes []accountOutcome, complete bool) *Result {
	result := &Result{DryRun: j.DryRun, Since: j.since, Accounts: len(outcomes), Problems: j.certificateProblems}
	used := map[Certificate]bool{}
	found := map[int64]bool{}
	for _, outcome := range outcomes {
		result.Deposits = append(result.Deposits, outcome.deposits...)
		result.Entries = append(result.Entries, outcome.entries...)
		result.Changes = append(result.Changes, outcome.changes...)
		result.Problems = append(result.Problems, outcome.problems...)
		for _, c := range outcome.usedCertificates {
			used[c] = true
		}
		for _, id := range outcome.chosenDeposits {
			found[id] = true
		}
	}
	result.Certificates = xslices.Map(j.Certificates, func(c Certificate) CertificateResult { return CertificateResult{c, used[c]} })
	for _, choice := range j.Choices {
		if complete && !found[choice.DepositID] {
			result.Problems = append(result.Problems, *choiceProblem(choice, unknownDeposit))
		}
	}
	return result
}

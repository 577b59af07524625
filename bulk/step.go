package bulk

import maxpay "github.com/maxpaygo/maxpay-go"

// action is what is left to do for a row.
type action uint8

const (
	// actionDecide is for a row that has still to be compared with the server's records.
	actionDecide action = iota
	// actionCreate is for a row that is not stored, and can be.
	actionCreate
	// actionNone is for a row that has its final outcome.
	actionNone
)

// step is one row of a plan.
type step struct {
	Row
	// line numbers the row in messages.
	line   int
	action action
	// findOnly says that the row is never sent, though its record is looked for: it is annulled, a paid note or, in a sync, any paid row.
	findOnly bool
	// closesNothing says that it is a paid note in an upload, which only asks whether it is stored.
	closesNothing bool
	// buyer is nil if no row of that buyer is looked for on the server.
	buyer *buyer
	// buyerDoubt says why the customer code of an annulled or paid row names no buyer. Such a row is not findOnly.
	buyerDoubt *Reason
	// record is the stored document. It is nil if there is none, or if the row says all of it: see [step.finishCreated].
	record *record
	// parent is what a note reduces, or nil.
	parent *parent
}

// verdict is how a row ends.
type verdict struct {
	outcome Outcome
	reason  *Reason
}

func (st *step) isDone() bool   { return st.action == actionNone }
func (st *step) isToSend() bool { return st.action == actionCreate }

// isWanted reports whether the row is to be looked for on the server.
func (st *step) isWanted() bool { return st.findOnly || !st.isDone() }

// isNote reports whether the row subtracts from the debt, and so needs a parent.
func (st *step) isNote() bool { return st.Document.Type.Sign() < 0 }

// followsRule reports whether the row is a note whose parent is left to a rule.
func (st *step) followsRule(rule ParentRule) bool {
	return rule != "" && st.isNote() && st.Document.ParentLegalNumber == ""
}

// cents is the row's amount in centavos, with no sign.
func (st *step) cents() int64 { return st.Document.Amount.Abs().Cents() }

func (st *step) needsPerson() bool { return st.Outcome == Conflict || st.Outcome == Rejected }

func (st *step) needsAnotherRun() bool { return st.Outcome == Unknown || st.Outcome == NotAttempted }

// params is the receivable that the row asks for.
func (st *step) params() maxpay.ReceivableParams {
	d := st.Document
	p := maxpay.ReceivableParams{
		ExternalID: d.ExternalID, Type: d.Type, Amount: d.Amount.Abs(), LegalNumber: d.LegalNumber,
		Description: d.Description, IssueDate: d.IssueDate, DueDate: d.DueDate,
		InvoiceData: maxpay.InvoiceData{AuthCode: d.AuthCode},
	}
	if st.Account != nil {
		p.AccountID = st.Account.ID
	}
	if st.parent != nil && st.parent.record != nil {
		p.ParentID = st.parent.record.id
	}
	return p
}

func (st *step) finish(ended Outcome, reason *Reason) {
	st.Outcome, st.Reason, st.action = ended, reason, actionNone
}

// setRecord says that the row's document is stored as r.
func (st *step) setRecord(r *record) {
	st.record, st.ReceivableID = r, r.id
	if account := findAccount(st.buyer.accounts, r.accountID); account != nil {
		st.Account = account
	}
}

// finishStored ends a row that is stored as r: with outcome if they agree, and as a conflict if not.
func (st *step) finishStored(r *record, ended Outcome) {
	st.setRecord(r)
	d, p := st.Document, st.params()
	if !st.isNote() || d.ParentLegalNumber == "" {
		p.ParentID = r.parentID // what a rule chooses may change from night to night
	}
	differences := r.differences(p)
	if len(differences) > 0 {
		st.finish(Conflict, conflictReason(r.id, differences))
	} else {
		st.finish(ended, nil)
	}
}

// finishCreated ends a row that the job has stored as r. Nearly every such record only
// repeats its row, and is not kept: a large file's would take a quarter of the job's memory.
func (st *step) finishCreated(r *record) {
	st.finishStored(r, Created)
	sameDates := st.remarkOnIssueDate() == nil && st.remarkOnDueDate() == nil
	if st.Outcome == Created && !st.isNote() && r.status == maxpay.ReceivablePending && sameDates {
		st.record = nil
	}
}

func (st *step) isStored() bool { return st.ReceivableID != 0 }

// storedRecord is the row's record, or nil if it has none. One that was not kept is made from the row.
func (st *step) storedRecord() *record {
	if st.record != nil || !st.isStored() {
		return st.record
	}
	p := st.params()
	return &record{
		id: st.ReceivableID, accountID: p.AccountID, typ: p.Type, status: maxpay.ReceivablePending,
		amount: p.Amount, currency: pesos, legalNumber: p.LegalNumber, externalID: p.ExternalID,
		issueDate: p.IssueDate, dueDate: p.DueDate, description: p.Description, authCode: p.InvoiceData.AuthCode,
	}
}

// finishDisputed ends a row that needs a person because of r.
func (st *step) finishDisputed(r *record, reason *Reason) {
	st.Account = nil
	st.setRecord(r)
	st.finish(Conflict, reason)
}

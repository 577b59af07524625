package bulk

import (
	"cmp"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// explain returns the row's reason. For a row that is stored, or would be, that is all there is to remark on it.
func (st *step) explain(rule ParentRule) *Reason {
	if st.Outcome != Created && st.Outcome != Unchanged {
		return cmp.Or(st.Reason, st.Document.Note)
	}
	return joinRemarks(st.remarkOnDueDate(), st.remarkOnIssueDate(), st.remarkOnChoice(rule), st.remarkOnExcess(), st.Document.Note)
}

func (st *step) remarkOnDueDate() *Reason {
	wanted := st.Document.DueDate
	if st.record == nil || wanted.IsZero() || wanted == st.record.dueDate {
		return nil
	}
	return outcome.Fill(otherDueDate, st.record.dueDate, wanted)
}

func (st *step) remarkOnIssueDate() *Reason {
	wanted := st.Document.IssueDate
	if st.record == nil || wanted.IsZero() || st.record.issueDate.IsZero() || wanted == st.record.issueDate {
		return nil
	}
	return outcome.Fill(otherIssueDate, st.record.issueDate, wanted)
}

// actualParent is nil if the row has no parent, or is stored under one that the plan did not give it.
func (st *step) actualParent() *parent {
	p := st.parent
	if p != nil && st.record != nil && (p.record == nil || p.record.id != st.record.parentID) {
		return nil
	}
	return p
}

func (st *step) remarkOnChoice(rule ParentRule) *Reason {
	if !st.followsRule(rule) {
		return nil
	}
	switch p := st.actualParent(); {
	case p != nil && p.legalNumber != "":
		return outcome.Fill(chosenParent, p.legalNumber)
	case p != nil:
		return outcome.Fill(chosenParent, "id "+strconv.FormatInt(p.record.id, 10))
	}
	return outcome.Fill(chosenParent, "id "+strconv.FormatInt(st.record.parentID, 10))
}

func (st *step) remarkOnExcess() *Reason {
	p := st.actualParent()
	if p == nil || st.cents() <= p.amount {
		return nil
	}
	return outcome.Fill(aboveParent, decimal.New(p.amount, -2).StringFixed(2))
}

// joinRemarks makes one reason of those that are not nil, with the code of the first.
func joinRemarks(remarks ...*Reason) *Reason {
	var joined *Reason
	for _, next := range remarks {
		switch {
		case next == nil:
		case joined == nil:
			joined = next
		default:
			joined = outcome.NewReason(joined.Code, joined.Text+"; "+next.Text, cmp.Or(joined.Fix, next.Fix),
				joined.SpanishText+"; "+next.SpanishText, cmp.Or(joined.SpanishFix, next.SpanishFix))
		}
	}
	return joined
}

package bulk

import maxpay "github.com/maxpaygo/maxpay-go"

// params is the receivable that a row asks for.
func (u *upload) params(i int) maxpay.ReceivableParams {
	d := u.Rows[i].Document
	p := maxpay.ReceivableParams{
		ExternalID: d.ExternalID, Type: d.Type, Amount: d.Amount.Abs(), LegalNumber: d.LegalNumber,
		ParentID: u.items[i].parentID, Description: d.Description, IssueDate: d.IssueDate, DueDate: d.DueDate,
		InvoiceData: maxpay.InvoiceData{AuthCode: d.AuthCode},
	}
	if account := u.Rows[i].Account; account != nil {
		p.AccountID = account.ID
	}
	return p
}

// compare ends a row whose document is the stored record s: with outcome if they agree.
func (u *upload) compare(i int, s *record, outcome Outcome) {
	row, d := &u.Rows[i], u.Rows[i].Document
	row.ReceivableID = s.id
	if account := u.items[i].buyer.owned(s.accountID); account != nil {
		row.Account = account
	}
	p := u.params(i)
	if d.Type.Sign() > 0 || d.ParentLegalNumber == "" {
		p.ParentID = s.parentID // what a rule chooses may change from night to night
	}

	switch diffs := s.differences(p); {
	case len(diffs) > 0:
		u.end(i, Conflict, conflictReason(s.id, diffs))
	case !d.DueDate.IsZero() && d.DueDate != s.dueDate:
		u.end(i, outcome, otherDueDate.with(s.dueDate, d.DueDate))
	default:
		u.end(i, outcome, nil)
	}
}

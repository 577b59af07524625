package bulk

import (
	"net/mail"
	"strings"
	"unicode"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// customerStep is one row of a customer list's plan.
type customerStep struct {
	CustomerRow
	// line numbers the row in messages.
	line int
	done bool
	// note is reported if the row ends well.
	note *Reason
	// buyer is nil if the list alone rules the row out.
	buyer *buyer
	// missing is what the server lacked when the plan was made.
	missing struct{ client, account, code bool }
	// codeFailure is why the client could not be given its code, or nil.
	codeFailure *verdict
}

func (st *customerStep) isOpen() bool { return !st.done }

func (st *customerStep) hasWork() bool { return !st.done && (st.missing.account || st.missing.code) }

func (st *customerStep) finish(ended Outcome, reason *Reason) {
	st.Outcome, st.Reason, st.done = ended, reason, true
}

func (st *customerStep) key() buyerKey {
	return buyerKey{taxID: st.Customer.TaxID, branch: st.Customer.BranchCode}
}

// screenCustomers makes a step of each customer. It ends those that the list alone rules out, and gives the others a buyer.
func screenCustomers(customers []Customer) []*customerStep {
	steps := make([]*customerStep, len(customers))
	for i, c := range customers {
		steps[i] = &customerStep{CustomerRow: CustomerRow{Customer: &c}, line: c.Line}
		if c.Line <= 0 {
			steps[i].line = i + 1
		}
		steps[i].screen()
	}
	finishClashes(xslices.Filter(steps, (*customerStep).isOpen))
	for _, st := range xslices.Filter(steps, (*customerStep).isOpen) {
		st.assignBuyer()
	}
	return steps
}

func (st *customerStep) screen() {
	c := st.Customer
	c.Code, c.BusinessName = strings.TrimSpace(c.Code), strings.TrimSpace(c.BusinessName)
	taxID, err := maxpay.NormalizeTaxID(c.TaxID)
	if err == nil {
		c.TaxID = taxID
	}
	switch {
	case c.Skip != nil:
		st.finish(Skipped, c.Skip)
	case c.Reject != nil:
		st.finish(Rejected, c.Reject)
	case c.TaxID == "":
		st.finish(Skipped, outcome.NoBuyer)
	case err != nil:
		st.finish(Rejected, outcome.Fill(malformedTaxID, c.TaxID))
	}
}

// finishClashes ends the rows that give a code to two CUITs or two codes to a client, and those that repeat another.
func finishClashes(steps []*customerStep) {
	byClient := xslices.GroupBy(steps, (*customerStep).key)
	byCode := xslices.GroupBy(steps, func(st *customerStep) string { return st.Customer.Code })
	delete(byCode, "")
	for _, rows := range byCode {
		finishIfDifferent(rows, codeOnTwoLines, func(c *Customer) string { return c.TaxID })
	}
	for _, rows := range byClient {
		first := rows[0]
		coded := xslices.Filter(rows, func(st *customerStep) bool { return st.Customer.Code != "" })
		if len(coded) > 0 {
			first = coded[0]
			finishIfDifferent(coded, twoCodes, func(c *Customer) string { return c.Code })
		}
		for _, st := range rows {
			if st != first && !st.done {
				st.finish(Skipped, outcome.Fill(repeatedCustomer, first.line))
			}
		}
	}
}

// finishIfDifferent makes conflicts of all the rows, unless they agree on a value. Each names a line that it differs from.
func finishIfDifferent(rows []*customerStep, reason *Reason, value func(*Customer) string) {
	first := rows[0]
	different := find(rows, func(st *customerStep) bool { return value(st.Customer) != value(first.Customer) })
	if different == nil {
		return
	}
	for _, st := range rows {
		other := first
		if value(st.Customer) == value(first.Customer) {
			other = different
		}
		st.finish(Conflict, outcome.Fill(reason, other.line, value(other.Customer)))
	}
}

func (st *customerStep) assignBuyer() {
	c := st.Customer
	b := &buyer{buyerKey: st.key(), branched: c.BranchCode != "" || c.HeadOffice, needsAccount: true}
	b.describe(&Document{BusinessName: c.BusinessName, DocumentType: c.DocumentType, BranchDescription: c.BranchDescription, BranchAddress: c.BranchAddress})
	b.details.ExternalID, b.details.Email = c.Code, firstEmail(c.Email)
	st.buyer = b
}

// firstEmail returns the first address in a text such as "a@sur.example; b@sur.example", or nothing.
func firstEmail(text string) string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(";,/", r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		address, err := mail.ParseAddress(word)
		if err != nil {
			continue
		}
		if _, domain, _ := strings.Cut(address.Address, "@"); strings.Contains(domain, ".") {
			return address.Address
		}
	}
	return ""
}

// emailNote says that a new client goes without the row's email, if it does.
func (st *customerStep) emailNote() *Reason {
	email := strings.TrimSpace(st.Customer.Email)
	if email == "" || email == "-" || st.buyer.details.Email != "" {
		return nil
	}
	return outcome.Fill(badEmail, email)
}

func buyersOf(steps []*customerStep) []*buyer {
	return xslices.Map(steps, func(st *customerStep) *buyer { return st.buyer })
}

package bulk

import (
	"context"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// planCustomers reads the server, and finds what each row lacks or ends it. If the job is stopped, the rows stay undecided.
func (s *session) planCustomers(ctx context.Context, steps []*customerStep) {
	s.progress.begin(Planning, 0)
	dir := s.readTaxpayers(ctx, buyersOf(steps))
	index := s.readClientIndex(ctx) // after the accounts, so that it has all their owners
	if ctx.Err() != nil {
		return
	}
	for _, c := range index.byID {
		dir.addClient(c)
	}
	for _, st := range steps {
		st.plan(dir, index)
	}
}

func (st *customerStep) plan(dir directory, index *clientIndex) {
	b := st.buyer
	b.resolve(dir)
	if b.account != nil {
		b.client = index.byID[b.account.ClientID()]
	}
	if !index.complete || (b.account != nil && b.lacksClient()) {
		st.finish(NotAttempted, unreadClients)
		return
	}
	if b.obstacle != nil {
		st.finish(b.obstacle.outcome, b.obstacle.reason)
		return
	}
	if conflict := index.codeConflict(st.Customer, b.client); conflict != nil {
		st.finish(Conflict, conflict)
		return
	}

	st.missing.client, st.missing.account = b.lacksClient(), b.account == nil
	switch code := st.Customer.Code; {
	case b.lacksClient():
		st.note = st.emailNote()
	case st.lacksCode():
		st.missing.code, st.note = true, outcome.Fill(codeAdded, b.client.ID)
	case code != "" && code != b.client.ExternalID:
		st.note = outcome.Fill(codeLostZeros, code, b.client.ExternalID)
	}
}

// lacksCode reports whether the row has a code, and a client with none.
func (st *customerStep) lacksCode() bool {
	return st.Customer.Code != "" && !st.buyer.lacksClient() && st.buyer.client.ExternalID == ""
}

// codeConflict says why a customer's code cannot be that of its client, which may be nil.
func (index *clientIndex) codeConflict(c *Customer, client *maxpay.ClientRecord) *Reason {
	if c.Code == "" {
		return nil
	}
	code := c.Code
	if client != nil && client.ExternalID != "" {
		if !isSpellingOf(code, client.ExternalID) {
			return outcome.Fill(otherStoredCode, client.ID, client.ExternalID, code)
		}
		code = client.ExternalID
	}
	if other := otherTaxID(index.withCode(code), c.TaxID); other != nil {
		return outcome.Fill(codeTaken, code, other.ID, other.TaxID)
	}
	return nil
}

// isSpellingOf reports whether a code is the stored one, or what a spreadsheet makes of it.
func isSpellingOf(code, stored string) bool {
	return code == stored || (mayHaveLostZeros(code) && looseCode(code) == looseCode(stored))
}

// previewCustomers ends the rows as applying the plan should, and counts what it would create.
func previewCustomers(steps []*customerStep, result *CustomerResult) {
	for _, st := range steps {
		if st.missing.client {
			result.NewClients++
		}
		if st.missing.account {
			result.NewAccounts++
		}
		if st.missing.code {
			result.NewCodes++
		}
		st.showAccount()
		st.finishWell()
	}
}

// showAccount gives the row its client, and its account unless no one can pay into that.
func (st *customerStep) showAccount() {
	b := st.buyer
	if !b.lacksClient() {
		st.ClientID = b.client.ID
	}
	if b.obstacle == nil {
		st.Account = b.account
	}
}

// finishWell ends a row that has all it needs, except perhaps the CVU.
func (st *customerStep) finishWell() {
	switch {
	case st.buyer.awaitsCVU():
		st.finish(Unknown, outcome.Fill(stillProvisioning, st.buyer.account.ID))
	case st.hasWork():
		st.finish(Created, st.note)
	default:
		st.finish(Unchanged, st.note)
	}
}

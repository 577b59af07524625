package simulation

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

const (
	// fillerPrefix starts the legal numbers of the rows that only make an upload large.
	fillerPrefix   = "filler-"
	fillersInBatch = 20
)

// spellings are the ways in which ERPs write an invoice's number.
func spellings(in *intent) []string {
	var all []string
	for _, format := range []string{"FA-0001-%08d", "0001-%08d", "1-%d", "A0001%08d"} {
		all = append(all, fmt.Sprintf(format, in.number))
	}
	return all
}

func hasLetter(spelling string) bool { return strings.Contains(spelling, "A") }

// numberFromID is what an upload sends for a row that has only an external id.
func numberFromID(in *intent) string {
	if in.kind.isInvoice() {
		return in.id()
	}
	return "ND-" + in.id()
}

// nameDocument chooses how each of a round's calls names a receivable.
func (w *world) nameDocument(in *intent, calls []*call) {
	if in.kind == numberedLaterKind && !in.first.time.IsZero() && oneIn(w.dice, 2) {
		in.hasNumber = true
	}
	usual := pick(w.dice, spellings(in)...)
	for _, c := range calls {
		if c.method == upload && oneIn(w.dice, 16) {
			c.fillers = w.newFillers()
		}
		// An id leads to a record that has a number only if the server keeps the id.
		hasNotHeard := in.kind == numberedLaterKind && !w.dropsIDs && oneIn(w.dice, 4)
		if in.hasNumber && !hasNotHeard {
			c.legalNumber = pick(w.dice, usual, pick(w.dice, spellings(in)...))
			c.withID = in.kind == numberedLaterKind || oneIn(w.dice, 2)
		}
	}
	for _, c := range calls {
		if c.isLiteral() && !spellingIsSettled(c, calls) {
			c.method = ensure
		}
	}
}

// spellingIsSettled reports whether c has the stored spelling or, with nothing stored,
// that of every call beside it. Under another, a Create is the caller's own second document.
func spellingIsSettled(c *call, calls []*call) bool {
	if len(c.intent.records) > 0 {
		_, stored := c.intent.find(func(r record) bool { return r.legalNumber == c.legalNumber })
		return stored
	}
	return !slices.ContainsFunc(calls, func(other *call) bool { return other.legalNumber != c.legalNumber })
}

func (w *world) newFillers() []string {
	var numbers []string
	for range fillersInBatch {
		w.fillers++
		numbers = append(numbers, fmt.Sprint(fillerPrefix, w.fillers, "x"))
	}
	return numbers
}

// canRecognise reports whether the API shows enough of a record for the call to know it as its own.
func (c *call) canRecognise(r record) bool {
	in := c.intent
	switch {
	case !in.kind.isReceivable():
		return true
	case r.legalNumber == numberFromID(in):
		return c.withID
	case r.legalNumber == "" || c.legalNumber == "":
		return c.withID && r.showsID
	}
	// Each letter is numbered from 1, so a number with none needs the amount to agree too.
	return hasLetter(r.legalNumber) == hasLetter(c.legalNumber) || r.cents == in.cents(c.body)
}

// rowError is a row of an upload that is neither created nor unchanged.
type rowError struct {
	outcome bulk.Outcome
	reason  bulk.Reason
}

func (e *rowError) Error() string {
	return fmt.Sprintf("%s (%s): %s", e.outcome, e.reason.Code, e.reason.Text)
}

// receivableIDs finds ids in a reason's text. The fake's start at 100001.
var receivableIDs = regexp.MustCompile(`\b1\d{5}\b`)

// uploadOne uploads the call's document, and answers with its row.
func (m *maxpayAPI) uploadOne(ctx context.Context, sdk *maxpay.Client, c *call, p maxpay.ReceivableParams) (reply, error) {
	docs := []bulk.Document{{
		LegalNumber: p.LegalNumber, ExternalID: p.ExternalID, AccountID: p.AccountID, Type: p.Type, Amount: p.Amount, IssueDate: p.IssueDate,
	}}
	for _, number := range c.fillers {
		docs = append(docs, bulk.Document{LegalNumber: number, AccountID: m.fillerAccount, Type: p.Type, Amount: p.Amount, IssueDate: p.IssueDate})
	}
	result, _ := bulk.Upload(ctx, sdk, docs, bulk.Options{}) // Each row must be true, even if the upload stopped.
	row := result.Rows[0]
	got := reply{id: row.ReceivableID, created: row.Outcome == bulk.Created}
	if row.Outcome == bulk.Created || row.Outcome == bulk.Unchanged {
		return got, nil
	}
	failure := &rowError{outcome: row.Outcome}
	if row.Reason != nil {
		failure.reason = *row.Reason
	}
	if named := receivableIDs.FindAllString(failure.reason.Text, -1); row.Outcome == bulk.Conflict && len(named) > 1 {
		for _, digits := range named {
			id, _ := strconv.ParseInt(digits, 10, 64) // The pattern matches only digits.
			got.duplicates = append(got.duplicates, id)
		}
	}
	return got, failure
}

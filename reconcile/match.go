package reconcile

import maxpay "github.com/maxpaygo/maxpay-go"

// Item is an open document of one account.
type Item struct {
	ID int64
	// Amount is what is still open. It is negative for a credit note.
	Amount    maxpay.Amount
	IssueDate maxpay.Date
}

// Deposit is money that the account received.
type Deposit struct {
	Amount maxpay.Amount
	Date   maxpay.Date
}

// Decision is what [Match] makes of a deposit.
type Decision struct {
	// Closed has the ids of the items that the deposit closes, in the order in
	// which they were given. If it is empty, a person has to decide.
	Closed []int64
}

// How many times likelier than all the others together a combination has to be.
const (
	oddsWithoutNotes = 20
	// Each open note doubles the combinations, and our weights for notes have not
	// been checked against real payments.
	oddsWithNotes = 1000
)

// Match finds the items that add up to the deposit exactly. The items are those
// of one account, oldest first. Among items of equal amount it closes the oldest.
//
// Each combination that fits is weighed by how likely a payer is to choose it:
// one invoice or a run of consecutive ones is likely, and many scattered ones
// are not. Match closes the likeliest only if
//   - it weighs twenty times as much as all the others together (a thousand
//     times, if the account has open notes), counting those that may lie in what
//     there was no time to search, and
//   - it is not so far-fetched that it may well fit by coincidence.
//
// The work is limited by a count of steps, so the same input always gives the
// same decision. Match closes nothing if the deposit is not above zero, or if the
// items together are more than an Amount can hold.
func Match(items []Item, deposit Deposit) Decision {
	open, ok := newOpenItems(items, deposit)
	if !ok {
		return Decision{}
	}
	result := findCombinations(open)
	if len(result.combinations) == 0 {
		return Decision{}
	}

	best := result.combinations[0]
	if best.weight < open.coincidenceWeight() {
		return Decision{}
	}
	others := result.untriedWeight * open.chanceOfFit()
	for _, other := range result.combinations[1:] {
		others += other.weight
	}
	requiredOdds := float64(oddsWithoutNotes)
	if len(open.notes.items) > 0 {
		requiredOdds = oddsWithNotes
	}
	if best.weight < requiredOdds*others {
		return Decision{}
	}
	return Decision{Closed: idsOf(open.oldestItemsFor(best.choice))}
}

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

// Match finds the items, given oldest first, that add up to the deposit exactly.
func Match(items []Item, deposit Deposit) Decision {
	found := exactCombinations(items, deposit)
	if len(found) != 1 {
		return Decision{}
	}
	return Decision{Closed: found[0]}
}

func exactCombinations(items []Item, deposit Deposit) [][]int64 {
	if len(items) > 16 || deposit.Amount.Sign() <= 0 {
		return nil
	}
	var found [][]int64
next:
	for set := 1; set < 1<<len(items); set++ {
		var ids []int64
		var sum int64
		skipped := map[maxpay.Amount]bool{}
		for i, item := range items {
			if set&(1<<i) == 0 {
				skipped[item.Amount] = true
				continue
			}
			if skipped[item.Amount] || item.Amount.IsZero() {
				continue next
			}
			ids = append(ids, item.ID)
			sum += item.Amount.Cents()
		}
		if sum == deposit.Amount.Cents() {
			found = append(found, ids)
		}
	}
	return found
}

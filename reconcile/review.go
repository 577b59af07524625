package reconcile

import (
	"cmp"
	"slices"
)

const mostProposals = 3

// depositResults describes the account's deposits. changed has the numbers of this run's entries.
func (l *ledger) depositResults(changed map[int64]bool) []DepositResult {
	var results []DepositResult
	for _, d := range l.deposits {
		if l.isLeftOut(d) {
			continue
		}
		result := DepositResult{
			ID: d.id, AccountID: l.account.ID, Time: d.time, Date: d.date, Amount: amountOf(d.cents), Currency: l.currency(),
			Text: d.text, Customer: d.party.Customer, Payer: d.payer, Unapplied: amountOf(d.unapplied()),
			Changed: slices.ContainsFunc(d.entries, func(e *Entry) bool { return changed[e.Number] }),
		}
		for _, entry := range l.inForce(d.entries) {
			result.Entries = append(result.Entries, *entry)
			result.Customer = entry.Customer
		}
		result.State, result.Reason = l.stateOf(d)
		if result.State == StateNeedsPerson {
			result.Suggestions = l.proposals(d)
		}
		results = append(results, result)
	}
	return results
}

func (l *ledger) currency() string { return cmp.Or(l.account.Currency, pesos) }

func (l *ledger) stateOf(d *deposit) (State, Reason) {
	switch {
	case d.reversal != nil:
		return StateReversed, ""
	case d.unapplied() == 0:
		return StateApplied, ""
	case d.waitsForPerson():
		return StateNeedsPerson, d.hold
	case slices.ContainsFunc(l.inForce(d.entries), func(e *Entry) bool { return e.Rule == RuleBalance || e.Rule == RulePerson }):
		return StateCredit, ""
	case d.party.isStranger:
		return StateNeedsPerson, ReasonUnknownPayer
	case slices.ContainsFunc(l.candidates(d.party), isInvoice):
		return StateNeedsPerson, cmp.Or(d.hold, ReasonNoMatch)
	case l.hasWaited(d.time):
		return StateCredit, ""
	}
	return StateNeedsPerson, cmp.Or(d.hold, ReasonNothingOpen)
}

func (l *ledger) proposals(d *deposit) []Proposal {
	var proposals []Proposal
	propose := func(why Words, documents []*document) {
		parts := wholeParts(documents)
		if !slices.ContainsFunc(proposals, func(p Proposal) bool { return slices.Equal(p.Documents, parts) }) {
			proposals = append(proposals, Proposal{why, parts, amountOf(d.unapplied() - netUnexplained(documents))})
		}
	}
	if named := stillOpen(d.named); len(named) > 0 {
		propose(namedInTextWords, slices.SortedFunc(slices.Values(named), olderFirst))
	}

	// A stranger may be paying for any one of the account's customers.
	parties := []*party{d.party}
	if d.party.isStranger {
		parties = l.parties
	}
	for _, party := range parties {
		documents := l.candidates(party)
		for _, s := range Suggest(itemsOf(documents), Deposit{Amount: amountOf(d.unapplied()), Date: d.date}) {
			propose(wordsFor(suggestionWords, s.Kind), documentsWithIDs(documents, s.ItemIDs))
		}
	}
	if d.party.isStranger {
		slices.SortStableFunc(proposals, func(a, b Proposal) int { return compareDifferences(d.unapplied(), a.Difference, b.Difference) })
	}
	return proposals[:min(len(proposals), mostProposals)]
}

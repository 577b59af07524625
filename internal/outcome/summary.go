package outcome

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shopspring/decimal"
)

// Row is what a summary needs to know about one row of a job.
type Row struct {
	Line        int
	LegalNumber string
	Category
	Reason *Reason
	Amount decimal.Decimal
	// Subtracts marks a credit note, or another type whose Amount is negative.
	Subtracts bool
}

// Category is what the rows of one total have in common.
type Category struct {
	Type     string  `json:"receivableType"`
	Currency string  `json:"currencyCode"`
	Outcome  Outcome `json:"outcome"`
}

// Sum is a number of rows and their amount.
type Sum struct {
	Rows   int             `json:"rows"`
	Amount decimal.Decimal `json:"amount"`
}

// Add adds rows and their amount.
func (s *Sum) Add(rows int, amount decimal.Decimal) {
	s.Rows += rows
	s.Amount = s.Amount.Add(amount)
}

// Total adds up the rows of one category.
type Total struct {
	Category
	Sum
}

// Group is the rows that ended alike and have one remedy.
type Group struct {
	Outcome Outcome     `json:"outcome"`
	Code    string      `json:"code"`
	Fix     string      `json:"fix,omitzero"`
	Rows    int         `json:"rows"`
	Listed  []ListedRow `json:"listed"`
}

// ListedRow is a row that a summary shows.
type ListedRow struct {
	Line        int    `json:"line"`
	LegalNumber string `json:"legalNumber,omitzero"`
	Text        string `json:"text"`
}

// Summary sums up a job's rows.
type Summary struct {
	Counts map[Outcome]int `json:"-"`
	// Action is the most pressing one of any row.
	Action Action `json:"-"`
	// Totals are sorted by currency, type and outcome.
	Totals []*Total `json:"totals"`
	// CreditNotesLeftOut is the rejected ones in pesos, by which the debt is overstated.
	// One in another currency overstates nothing, since its invoice is left out too.
	CreditNotesLeftOut Sum `json:"creditNotesLeftOut,omitzero"`
	// Reasons has those that need a person first.
	Reasons []*Group `json:"reasons"`
}

// Summarize lists up to maxListed rows for each reason that needs a person, and one for any other.
func Summarize(rows iter.Seq[Row], maxListed int) Summary {
	s := Summary{Counts: map[Outcome]int{}}
	totals := map[Category]*Total{}
	groups := map[[3]string]*Group{}
	for row := range rows {
		action := descriptions[row.Outcome].Action
		s.Action = max(s.Action, action)
		s.Counts[row.Outcome]++
		if totals[row.Category] == nil {
			totals[row.Category] = &Total{Category: row.Category}
			s.Totals = append(s.Totals, totals[row.Category])
		}
		totals[row.Category].Add(1, row.Amount)
		if row.Subtracts && row.Outcome == Rejected && row.Currency == "ARS" {
			s.CreditNotesLeftOut.Add(1, row.Amount.Neg())
		}
		if row.Reason == nil {
			continue
		}
		key := [3]string{string(row.Outcome), row.Reason.Code, row.Reason.Fix}
		if groups[key] == nil {
			groups[key] = &Group{Outcome: row.Outcome, Code: row.Reason.Code, Fix: row.Reason.Fix}
			s.Reasons = append(s.Reasons, groups[key])
		}
		group := groups[key]
		group.Rows++
		if group.Rows == 1 || action == NeedsPerson && group.Rows <= maxListed {
			group.Listed = append(group.Listed, ListedRow{row.Line, row.LegalNumber, row.Reason.Text})
		}
	}
	slices.SortFunc(s.Totals, func(a, b *Total) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Outcome, b.Outcome))
	})
	slices.SortStableFunc(s.Reasons, func(a, b *Group) int {
		return cmp.Compare(slices.Index(reasonOrder, a.Outcome), slices.Index(reasonOrder, b.Outcome))
	})
	return s
}

// Package export reads a company's records back from Max Pay, as the rows of a report.
// It keeps the rows' ids and the accounts' owners, and no row.
package export

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/report"
)

// DateField is one of a record's dates.
type DateField string

// The dates that a filter can use.
const (
	Issued   DateField = "issue"
	Due      DateField = "due"
	Created  DateField = "creation"
	Moved    DateField = "movement"
	Executed DateField = "execution"
	Cycle    DateField = "cycle"
)

// Filter chooses rows. What is not set chooses all.
type Filter struct {
	// From and To bound the date that Date names, and are inclusive. A row that lacks that date is left out.
	From, To maxpay.Date
	Date     DateField
	Statuses []string
	// TaxID is 11 digits.
	TaxID string
}

func (f Filter) hasDates() bool { return !f.From.IsZero() || !f.To.IsZero() }

func (f Filter) allowsStatus(status string) bool {
	return len(f.Statuses) == 0 || slices.Contains(f.Statuses, status)
}

func (f Filter) allowsTaxID(taxID string) bool { return f.TaxID == "" || f.TaxID == taxID }

func (f Filter) allowsDay(day maxpay.Date) bool {
	if day.IsZero() {
		return !f.hasDates()
	}
	return (f.From.IsZero() || day.Cmp(f.From) >= 0) && (f.To.IsZero() || day.Cmp(f.To) <= 0)
}

// instants is the dates for a server that takes times. It ends at the next midnight, so that no fraction of a second is lost.
func (f Filter) instants() (from, to time.Time) {
	return f.From.Time(lenient.Argentina), f.To.AddDays(1).Time(lenient.Argentina)
}

func dayOf(t time.Time) maxpay.Date {
	if t.IsZero() {
		return maxpay.Date{}
	}
	return maxpay.DateOf(t.In(lenient.Argentina))
}

// Kind is a list that can be exported.
type Kind struct {
	Name string
	// Dates are those that a filter can use, the usual one first.
	Dates []DateField
	// Statuses is empty if the records have none.
	Statuses []string
	// Report makes no request: the server is read while the report is written.
	Report func(context.Context, *maxpay.Client, Filter, *Tally) report.Report
}

// Kinds returns every kind.
func Kinds() []Kind {
	return []Kind{receivables.kind(), accounts.kind(), movements.kind(), transfers.kind(), settlements.kind()}
}

// row is a record, and whose it is.
type row[T any] struct {
	record *T
	party  party
}

// listing is all that is particular to a kind.
type listing[T any] struct {
	name, title string
	dates       []DateField
	// statuses has the Spanish for each status.
	statuses map[string]string
	// read may yield rows that the filter does not allow.
	read     func(context.Context, *maxpay.Client, Filter) iter.Seq2[row[T], error]
	describe func(*T) facts
	columns  []report.Column[row[T]]
	// groups has the Spanish for facts.group. groupTitle and amountTitle head the summary's columns.
	groups                  map[string]string
	groupTitle, amountTitle string
}

// facts is what filters and totals need of a record.
type facts struct {
	dates map[DateField]maxpay.Date
	// group is the status, for a kind that has statuses.
	group, currency string
	cents           int64
}

func (l listing[T]) kind() Kind {
	return Kind{Name: l.name, Dates: l.dates, Statuses: slices.Sorted(maps.Keys(l.statuses)), Report: l.report}
}

func (l listing[T]) report(ctx context.Context, c *maxpay.Client, f Filter, tally *Tally) report.Report {
	rows := func(yield func(row[T], error) bool) {
		for r, err := range l.read(ctx, c, f) {
			if err != nil {
				tally.Err = err
				yield(r, err)
				return
			}
			// Every filter is applied here, since a server may ignore any of them.
			about := l.describe(r.record)
			if !f.allowsStatus(about.group) || !f.allowsDay(about.dates[f.Date]) || !f.allowsTaxID(r.party.taxID) {
				continue
			}
			tally.add(about)
			if !yield(r, nil) {
				return
			}
		}
	}
	return report.Report{
		Title:         l.title + " en Max Pay",
		Summary:       func() [][]report.Value { return l.summary(f, tally) },
		SummaryWidths: []int{11, 30, 11, 24},
		Tables:        []report.AnyTable{report.Table[row[T]]{Sheet: l.title, Columns: l.columns, Rows: rows}},
	}
}

// withParty finds whose each record is. An error ends the rows.
func withParty[T any](records iter.Seq2[*T, error], partyOf func(*T) (party, error)) iter.Seq2[row[T], error] {
	return func(yield func(row[T], error) bool) {
		for record, err := range records {
			r := row[T]{record: record}
			if err == nil {
				r.party, err = partyOf(record)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func failed[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		yield(none, err)
	}
}

// inTurn yields the records of one list after another. An error ends them.
func inTurn[T any](lists []iter.Seq2[*T, error]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for _, list := range lists {
			for record, err := range list {
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}

func where[T any](list iter.Seq2[*T, error], keep func(*T) bool) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for record, err := range list {
			wanted := err != nil || keep(record)
			if wanted && !yield(record, err) {
				return
			}
		}
	}
}

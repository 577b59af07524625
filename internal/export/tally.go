package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/report"
)

// Tally is filled in while a report is written.
type Tally struct {
	// OnRow, if set, is called after each row is counted.
	OnRow func(rows int)
	Rows  int
	// Err is what ended a list early. It tells a failure to read from a failure to write.
	Err error

	sums map[sumKey]*outcome.Sum
}

type sumKey struct{ currency, group string }

func (t *Tally) add(about facts) {
	if t.sums == nil {
		t.sums = map[sumKey]*outcome.Sum{}
	}
	key := sumKey{about.currency, about.group}
	if t.sums[key] == nil {
		t.sums[key] = &outcome.Sum{}
	}
	t.sums[key].Add(1, decimal.New(about.cents, -2))
	t.Rows++
	if t.OnRow != nil {
		t.OnRow(t.Rows)
	}
}

// summary has no grand total, which would add what is cancelled to what is not.
func (l listing[T]) summary(f Filter, tally *Tally) [][]report.Value {
	notes := append(l.filterNotes(f), fmt.Sprintf("Filas: %d.", tally.Rows))
	lines := xslices.Map(notes, report.NoteLine)
	lines = append(lines, nil, report.HeaderLine("Moneda", l.groupTitle, "Filas", l.amountTitle))
	keys := slices.SortedFunc(maps.Keys(tally.sums), func(a, b sumKey) int {
		return cmp.Or(cmp.Compare(a.currency, b.currency), cmp.Compare(a.group, b.group))
	})
	for _, key := range keys {
		sum := tally.sums[key]
		lines = append(lines, []report.Value{
			report.Text(key.currency), word(l.groups, key.group), report.Integer(int64(sum.Rows)), report.Money(sum.Amount),
		})
	}
	return lines
}

var dateNames = map[DateField]string{
	Issued: "emisión", Due: "vencimiento", Created: "creación", Moved: "movimiento", Executed: "ejecución", Cycle: "ciclo",
}

// filterNotes keeps a part of a list from being taken for all of it.
func (l listing[T]) filterNotes(f Filter) []string {
	const layout = "02/01/2006"
	var notes []string
	if !f.From.IsZero() {
		notes = append(notes, fmt.Sprintf("Solo con fecha de %s desde el %s.", dateNames[f.Date], f.From.Time(time.UTC).Format(layout)))
	}
	if !f.To.IsZero() {
		notes = append(notes, fmt.Sprintf("Solo con fecha de %s hasta el %s.", dateNames[f.Date], f.To.Time(time.UTC).Format(layout)))
	}
	if len(f.Statuses) > 0 {
		names := xslices.Map(f.Statuses, func(status string) string { return l.statuses[status] })
		notes = append(notes, "Solo en estado: "+strings.Join(names, ", ")+".")
	}
	if f.TaxID != "" {
		notes = append(notes, "Solo del CUIT "+f.TaxID+".")
	}
	return notes
}

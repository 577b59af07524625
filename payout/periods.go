package payout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// Rows with no id look the same whether a sheet is run again or the same payments have fallen
// due again. Only a date, a description or a month in the run's name can say which.
const (
	day = 24 * time.Hour
	// shortestWeek outlasts a long weekend, after which a run may still have to be finished.
	shortestWeek = 5 * day
	// shortestMonth allows for one monthly payment that is late, and a next one that is early.
	shortestMonth = 21 * day
	// shortestYear is when a month's name may mean the next year's.
	shortestYear = 300 * day
)

// mayRepeatSheet reports whether nothing tells a payment from an earlier transfer with its recipient and amount.
// One that was made since the payment's own date is left to [pastTransfers.isRecent].
func (past *pastTransfers) mayRepeatSheet(t *maxpay.Transfer, p Payment) bool {
	earlierRun, hadNoID := runOf(t.ExternalID)
	age := past.now.Sub(t.CreationDate)
	wanted, stored := runName(p.Description), runName(t.Description)
	switch {
	case t.ExternalID == "" || age >= shortestYear:
		return false
	case p.ID != "" && !hadNoID:
		return false
	case !p.Date.IsZero():
		return false
	case wanted != "" && stored != "" && wanted != stored:
		return false
	case wanted == stored && namesOneDebt(p.Description):
		return true
	}

	month, namesMonth := monthIn(past.run)
	earlierMonth, namedMonth := monthIn(earlierRun)
	if !namedMonth {
		earlierMonth = t.CreationDate.In(lenient.Argentina).Month()
	}
	return !namesMonth || month == earlierMonth || age < shortestMonth
}

// questionReusedName keeps a row of a new period from passing in silence for one that was paid under the same name.
func (p *plan) questionReusedName(row *Row, run string, now time.Time) {
	payment := row.Payment
	if row.Outcome != AlreadyPaid || !row.lacksID() || !payment.Date.IsZero() || surelyNamesOneDebt(payment.Description, row.Transfer.CreationDate) {
		return
	}
	period := shortestWeek
	if _, namesMonth := monthIn(run); namesMonth {
		period = shortestMonth
	}
	made := row.Transfer.CreationDate
	switch {
	case now.Sub(made) >= period:
		row.finish(Held, naming(nameReused, row.Transfer))
	case maxpay.DateOf(made.In(lenient.Argentina)) != p.today:
		row.Reason = naming(paidEarlier, row.Transfer)
	}
}

var invoiceNumber = regexp.MustCompile(`(^|-)([0-9]{4,5}-[0-9]{8}|(factura|fact|fac|fce|fc|fa)[abcems]?(-[a-z]{1,3})*-?[0-9]+)`)

// namesOneDebt reports whether a description has an invoice's number or a month, and so does not recur.
func namesOneDebt(description string) bool {
	_, namesMonth := monthIn(description)
	return namesMonth || invoiceNumber.MatchString(runName(description))
}

// streetOrPerson matches as in Avenida de Mayo or the given name Julio, with the year that may follow.
var streetOrPerson = regexp.MustCompile(`\b(?:de-mayo|[0-9]{1,2}(?:[a-z]{2}|º)?-de-[a-z]+|julio|abril|april|may|june)(?:-(?:del?-)?([0-9]{4}))?\b`)

// surelyNamesOneDebt is namesOneDebt, less a month that may be part of an address or a name.
// Such a month needs a year after it. One that is far from the payment's own is a door number.
func surelyNamesOneDebt(description string, paid time.Time) bool {
	name := runName(description)
	for _, match := range streetOrPerson.FindAllStringSubmatch(name, -1) {
		year, err := strconv.Atoi(match[1])
		if err == nil && year >= paid.Year()-1 && year <= paid.Year()+1 && namesOneDebt(match[0]) {
			return true
		}
	}
	return namesOneDebt(streetOrPerson.ReplaceAllString(name, ""))
}

var (
	spanishMonths = strings.Fields("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre")
	// As in 2026-06, 202606, 20260604 and 06-2026.
	monthInFigures = regexp.MustCompile(`(?:^|\D)(?:20\d\d-?(0[1-9]|1[0-2])(?:\d\d)?|(0[1-9]|1[0-2])-20\d\d)(?:\D|$)`)
)

// monthIn returns the month that a text names, in Spanish, in English or in figures beside its year.
func monthIn(text string) (time.Month, bool) {
	name := runName(text)
	words := wordOrNumber.FindAllString(strings.ReplaceAll(name, "setiembre", "septiembre"), -1)
	for month := time.January; month <= time.December; month++ {
		if slices.Contains(words, spanishMonths[month-1]) || slices.Contains(words, strings.ToLower(month.String())) {
			return month, true
		}
	}
	figures := monthInFigures.FindStringSubmatch(name)
	if figures == nil {
		return 0, false
	}
	number, err := strconv.Atoi(figures[1] + figures[2])
	return time.Month(number), err == nil
}

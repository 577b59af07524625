package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	maxpay "github.com/maxpaygo/maxpay-go"
	apitime "github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/option"
)

// DateOrder says whether the day or the month comes first.
type DateOrder string

// The date orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// What can be wrong with a date.
var (
	ErrBadDate  = errors.New("not a date")
	ErrDayCount = errors.New("a count of days, outside a workbook")
)

// Date reads a field by the file's order of dates. An empty cell gives the zero date.
func (r Row) Date(f *Field) (maxpay.Date, error) {
	cell := r.Cell(f)
	if strings.Trim(cell.Text, "/- ") == "" { // An input mask may be left empty.
		return maxpay.Date{}, nil
	}
	day, ok := cell.serialDate()
	if !ok {
		day, ok = parseDate(cell.Text, r.table.DateOrder)
	}
	switch {
	case !ok && len(LeadingDigits(cell.Text)) == 5:
		return maxpay.Date{}, ErrDayCount
	case !ok || !isPlausible(day):
		return maxpay.Date{}, ErrBadDate
	}
	return maxpay.DateOf(inArgentina(day, cell.Text)), nil
}

// isPlausible rules out typing slips, and the years by which programs say "no date".
func isPlausible(day time.Time) bool { return day.Year() >= 1971 && day.Year() <= 2199 }

// serialDate reads a workbook's count of days. Its fraction is the time of day.
func (c Cell) serialDate() (time.Time, bool) {
	whole, _, _ := strings.Cut(c.Text, ".")
	if !c.isWorkbookNumber() || len(whole) > 6 { // A longer number may be a date such as 20260504.
		return time.Time{}, false
	}
	days, err := strconv.Atoi(whole)
	if err != nil {
		return time.Time{}, false
	}
	day, err := excelize.ExcelDateToTime(float64(days), c.number.date1904)
	return day, err == nil
}

var (
	timeOfDay = regexp.MustCompile(`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? *(?:([ap])\.? ?m\.?|hs?\.?)?` +
		` *((?:Z|UTC|GMT)? *(?:([-+])(\d\d?):?(\d\d)?)?)$`)
	// needsOrder matches dates such as 04/05/2026 and 4-5-26.
	needsOrder = regexp.MustCompile(`^\d\d?(/\d\d?/|-\d\d?-|\.\d\d?\.)(\d\d|\d{4})$`)
	toSlashes  = strings.NewReplacer("-", "/", ".", "/")
)

// withoutTime drops a time and zone.
func withoutTime(text string) string {
	if !strings.Contains(text, ":") {
		return text
	}
	return timeOfDay.ReplaceAllString(text, "")
}

// inArgentina returns the day that it was in Argentina at the time and zone that a text ends in.
// With no zone the time is local already, and midnight UTC is how programs write a plain date.
func inArgentina(day time.Time, text string) time.Time {
	if !strings.Contains(text, ":") {
		return day
	}
	parts := timeOfDay.FindStringSubmatch(text)
	if parts == nil || parts[5] == "" {
		return day
	}
	clock, seconds, half := hoursAndMinutes(parts[1], parts[2]), parts[3], strings.ToLower(parts[4])
	if half != "" {
		clock %= 12 * time.Hour
	}
	if half == "p" {
		clock += 12 * time.Hour
	}
	offset := hoursAndMinutes(parts[7], parts[8])
	if parts[6] == "-" {
		offset = -offset
	}
	instant := day.Add(clock - offset)
	local := instant.In(apitime.Argentina)
	_, localOffset := local.Zone()
	isMidnightUTC := instant.Hour() == 0 && instant.Minute() == 0 && strings.Trim(seconds, "0.,") == ""
	// Written in Argentina's own zone, that instant is nine in the evening.
	if isMidnightUTC && offset != time.Duration(localOffset)*time.Second {
		return instant
	}
	return local
}

func hoursAndMinutes(hours, minutes string) time.Duration {
	h, _ := strconv.Atoi(hours) // A part that is left out is zero.
	m, _ := strconv.Atoi(minutes)
	return time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
}

// parseDate returns the day as it is written, whatever time follows it.
func parseDate(text string, order DateOrder) (time.Time, bool) {
	text = WithoutZeroDecimals(withoutTime(text))
	switch {
	case AllDigits(text):
		return parseFirst(text, "20060102")
	case needsOrder.MatchString(text) && order == MonthFirst:
		return parseFirst(toSlashes.Replace(text), "1/2/2006", "1/2/06")
	case needsOrder.MatchString(text):
		return parseFirst(toSlashes.Replace(text), "2/1/2006", "2/1/06")
	}
	if day, ok := parseFirst(text, "2006-1-2", "2006/1/2", "2006.1.2"); ok {
		return day, true
	}
	return parseFirst(withEnglishMonth(text), "2 Jan 2006", "2 Jan 06", "Jan 2 2006", "Jan 2 06", "2006 Jan 2")
}

func parseFirst(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

var spanishMonths = strings.Fields("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre")

// withEnglishMonth turns "4 de mayo de 2026" into "4 May 2026".
func withEnglishMonth(text string) string {
	words := slices.DeleteFunc(Words(text), func(word string) bool { return word == "de" || word == "del" })
	for i, word := range words {
		word = strings.Replace(word, "set", "sept", 1)
		for m, spanish := range spanishMonths {
			english := time.Month(m + 1).String()
			if len(word) >= 3 && (strings.HasPrefix(spanish, word) || strings.HasPrefix(strings.ToLower(english), word)) {
				words[i] = english[:3]
			}
		}
	}
	return strings.Join(words, " ")
}

// dateSurvey gathers what a file's dates show of their order.
type dateSurvey struct {
	dayFirst, monthFirst, ambiguous Evidence
	needsOrder, severalMonthFirst   bool
	columns                         map[*Field]dateColumn
}

// dateColumn looks for the mark that Excel leaves on opening a CSV with the wrong
// order: days up to 12 become date cells, swapped, and the rest stay text.
type dateColumn struct {
	textAfter12                            Evidence
	textUpTo12, swappableCell, cellAfter12 bool

	// The months that the dates which fit both orders fall in, by each order.
	dayFirstMonths, monthFirstMonths months
}

// months tells whether some days are all in one month.
type months struct {
	first   time.Time
	several bool
}

func (m *months) add(day time.Time) {
	if m.first.IsZero() {
		m.first = day
	}
	m.several = m.several || day.Month() != m.first.Month() || day.Year() != m.first.Year()
}

// looksMonthFirst reports whether the first column that has such dates is one month's, if the month comes first.
// Later columns are not asked, since due dates are often the same day of several months.
func (s *dateSurvey) looksMonthFirst(fields []*Field) (month time.Time, ok bool) {
	for _, field := range fields {
		if column := s.columns[field]; column.textUpTo12 {
			return column.monthFirstMonths.first, column.dayFirstMonths.several && !column.monthFirstMonths.several
		}
	}
	return time.Time{}, false
}

func (c dateColumn) looksSwapped() bool {
	return c.swappableCell && c.textAfter12.Count > 0 && !c.textUpTo12 && !c.cellAfter12
}

func (s *dateSurvey) add(f *Field, cell Cell, line int) {
	column := s.columns[f]
	if day, ok := cell.serialDate(); ok {
		column.swappableCell = column.swappableCell || day.Day() != int(day.Month())
		column.cellAfter12 = column.cellAfter12 || day.Day() > 12
	} else if needsOrder.MatchString(withoutTime(cell.Text)) {
		s.addText(&column, cell.Text, line)
	}
	s.columns[f] = column
}

func (s *dateSurvey) addText(column *dateColumn, text string, line int) {
	s.needsOrder = true
	// A text that cannot be parsed gives the zero time, which is not plausible.
	dayFirst, _ := parseDate(text, DayFirst)
	monthFirst, _ := parseDate(text, MonthFirst)
	switch {
	case isPlausible(dayFirst) && isPlausible(monthFirst):
		column.textUpTo12 = true
		column.dayFirstMonths.add(dayFirst)
		column.monthFirstMonths.add(monthFirst)
		if !dayFirst.Equal(monthFirst) {
			s.ambiguous.Add(text, line)
		}
	case isPlausible(dayFirst):
		s.dayFirst.Add(text, line)
		column.textAfter12.Add(text, line)
	case isPlausible(monthFirst):
		s.monthFirst.Add(text, line)
		column.textAfter12.Add(text, line)
		s.severalMonthFirst = s.severalMonthFirst || text != s.monthFirst.text
	}
}

// isOpen reports whether some dates need an order, and none has shown it.
func (s *dateSurvey) isOpen() bool {
	return s.needsOrder && s.dayFirst.Count == 0 && s.monthFirst.Count == 0
}

// addUnread notes the order that a cell of an unread column shows. It needs a
// date with slashes or a whole year, since a code may look like 1-15-26.
func (s *dateSurvey) addUnread(text string, line int) {
	if LeadingDigits(text) == "" {
		return
	}
	parts := needsOrder.FindStringSubmatch(withoutTime(text))
	if parts != nil && (parts[1][0] == '/' || len(parts[2]) == 4) {
		s.addText(&dateColumn{}, text, line)
	}
}

func (s *dateSurvey) settle(chosen DateOrder, fields []*Field, unread *dateSurvey) (DateOrder, error) {
	if chosen != "" || !s.needsOrder {
		return chosen, nil
	}
	fix := fmt.Sprintf("pass %s or %s", option.DateOrder.Set(string(DayFirst)), option.DateOrder.Set(string(MonthFirst)))
	for _, field := range fields {
		if column := s.columns[field]; column.looksSwapped() {
			return "", fmt.Errorf("only days up to 12 are date cells and the rest are text (%v), so Excel may have swapped days and months: "+
				"use the original file or, if the dates are right, %s", column.textAfter12, fix)
		}
	}
	month, inOneMonth := s.looksMonthFirst(fields)
	switch {
	case s.isOpen() && s.ambiguous.Count > 0 && unread.monthFirst.Count > 0:
		return "", fmt.Errorf("dates such as %v fit both orders, and another column has the month first (%v): %s", s.ambiguous, unread.monthFirst, fix)
	case s.isOpen() && inOneMonth && unread.dayFirst.Count == 0:
		return "", fmt.Errorf("dates such as %v are all in %s if the month comes first, and in several months if the day does: %s",
			s.ambiguous, month.Format("January 2006"), fix)
	case s.monthFirst.Count == 0:
		return DayFirst, nil
	case s.dayFirst.Count > 0:
		return "", fmt.Errorf("some dates have the day first (%v) and some the month (%v): correct them, or %s", s.dayFirst, s.monthFirst, fix)
	case !s.severalMonthFirst && s.ambiguous.Count > 0:
		// One slip must not turn every other date round.
		return "", fmt.Errorf("only one date has the month first (%v), which leaves %v open: %s", s.monthFirst, s.ambiguous, fix)
	}
	return MonthFirst, nil
}

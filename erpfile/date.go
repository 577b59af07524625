package erpfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// A year outside these is a typing slip, or a program's way to say "no date".
const firstYear, lastYear = 1971, 2199

// writtenDate is a date's numbers. If swappable, the day is the one written first.
type writtenDate struct {
	year, month, day int
	swappable        bool
}

func (w writtenDate) in(order DateOrder) (maxpay.Date, bool) {
	if w.swappable && order == MonthFirst {
		w.day, w.month = w.month, w.day
	}
	if w.year < firstYear || w.year > lastYear || w.month < 1 || w.month > 12 {
		return maxpay.Date{}, false
	}
	d, err := maxpay.NewDate(w.year, time.Month(w.month), w.day)
	return d, err == nil
}

var clock = regexp.MustCompile(`(?i)^(T|,? +)\d\d?:\d\d(:\d\d([.,]\d+)?)? *([ap]\.? ?m\.?|hs?\.?)? *(Z|UTC|[-+]\d\d(:?\d\d)?)?$`)

// cutDate reads a date as it is written. A time and zone after it are dropped, never applied.
func cutDate(s string) (writtenDate, bool) {
	if colon := strings.IndexByte(s, ':'); colon > 0 {
		day := strings.TrimRight(strings.TrimRight(s[:colon], "0123456789"), "T ,")
		if !clock.MatchString(s[len(day):]) {
			return writtenDate{}, false
		}
		s = day
	}
	if len(s) == 8 && allDigits(s) {
		return newWrittenDate(s[:4], s[4:6], s[6:])
	}
	if n := leadingDigits(s); n > 0 && n < len(s) && strings.IndexByte("/-.", s[n]) >= 0 {
		if second, third, ok := strings.Cut(s[n+1:], s[n:n+1]); ok && allDigits(second) {
			if n == 4 {
				return newWrittenDate(s[:n], second, third)
			}
			w, ok := newWrittenDate(third, second, s[:n])
			w.swappable = true
			return w, ok
		}
	}
	return cutNamedMonth(s)
}

var monthNames = strings.Fields("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre " +
	"january february march april may june july august september october november december")

// cutNamedMonth reads 4-may-26, 4 de mayo de 2026 and May 4, 2026.
func cutNamedMonth(s string) (writtenDate, bool) {
	parts := slices.DeleteFunc(words(s), func(word string) bool { return word == "de" || word == "del" })
	if len(parts) != 3 {
		return writtenDate{}, false
	}
	day, name, year := parts[0], parts[1], parts[2]
	if allDigits(name) {
		day, name = name, day
	} else if len(day) == 4 {
		day, year = year, day
	}
	name = strings.Replace(name, "set", "sept", 1)
	i := slices.IndexFunc(monthNames, func(month string) bool { return len(name) >= 3 && strings.HasPrefix(month, name) })
	if i < 0 {
		return writtenDate{}, false
	}
	return newWrittenDate(year, strconv.Itoa(i%12+1), day)
}

func newWrittenDate(year, month, day string) (w writtenDate, ok bool) {
	if len(year) != 2 && len(year) != 4 || len(month) > 2 || len(day) > 2 || !allDigits(year) || !allDigits(day) {
		return w, false
	}
	w.year, _ = strconv.Atoi(year)
	w.month, _ = strconv.Atoi(month)
	w.day, _ = strconv.Atoi(day)
	if len(year) == 2 {
		w.year += 2000
	}
	return w, true
}

// serialDate reads a workbook's count of days. Its fraction is the time of day.
func (t *table) serialDate(r *row, f field) (writtenDate, bool) {
	whole, _, _ := strings.Cut(r.cell[f], ".")
	if !t.isWorkbook || !r.isNumeric(f) || len(whole) > 6 {
		return writtenDate{}, false
	}
	days, err := strconv.Atoi(whole)
	if t.date1904 && days > 0 {
		days += 1462
	}
	year, month, day := time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC).Date()
	return writtenDate{year: year, month: int(month), day: day}, err == nil
}

// dateSurvey gathers what a file's dates show of their order.
type dateSurvey struct {
	dayFirst, monthFirst, open evidence
	// repeated is set once two different dates are month first.
	repeated, needsOrder bool
	columns              [2]dateColumn
}

// dateColumn looks for the mark that Excel leaves on opening a CSV with the wrong
// order: days up to 12 become dates, swapped, and the rest stay text.
type dateColumn struct {
	lateText   evidence
	earlyTyped bool
	innocent   bool
}

func (s *dateSurvey) addTyped(column int, w writtenDate) {
	c := &s.columns[column]
	c.earlyTyped, c.innocent = c.earlyTyped || w.day != w.month, c.innocent || w.day > 12
}

func (s *dateSurvey) addText(column int, text string, line int) {
	if text == "" {
		return
	}
	w, ok := cutDate(text)
	if !ok || !w.swappable {
		return
	}
	s.needsOrder = true
	_, dayFirst := w.in(DayFirst)
	_, monthFirst := w.in(MonthFirst)
	switch c := &s.columns[column]; {
	case dayFirst && monthFirst:
		if c.innocent = true; w.day != w.month {
			s.open.add(text, line)
		}
	case dayFirst:
		s.dayFirst.add(text, line)
		c.lateText.add(text, line)
	case monthFirst:
		s.monthFirst.add(text, line)
		c.lateText.add(text, line)
		s.repeated = s.repeated || text != s.monthFirst.text
	}
}

func (s *dateSurvey) settle(chosen DateOrder) (DateOrder, error) {
	const fix = "pass --date-order dmy or --date-order mdy"
	if chosen != "" || !s.needsOrder {
		return chosen, nil
	}
	for _, c := range s.columns {
		if c.earlyTyped && c.lateText.count > 0 && !c.innocent {
			return "", fmt.Errorf("only days up to 12 are date cells and the rest are text (%v), so Excel may have swapped days and months: "+
				"use the original file or, if the dates are right, %s", c.lateText, fix)
		}
	}
	switch {
	case s.monthFirst.count == 0:
		return DayFirst, nil
	case s.dayFirst.count > 0:
		return "", fmt.Errorf("some dates have the day first (%v) and some the month (%v): correct them, or %s", s.dayFirst, s.monthFirst, fix)
	case !s.repeated && s.open.count > 0:
		// One slip must not turn every other date round.
		return "", fmt.Errorf("only one date has the month first (%v), which leaves %v open: %s", s.monthFirst, s.open, fix)
	}
	return MonthFirst, nil
}

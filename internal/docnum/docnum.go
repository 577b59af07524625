// Package docnum reads the many spellings of an Argentine fiscal document's
// number, and writes the one that is sent as its legalNumber.
package docnum

import (
	"fmt"
	"strconv"
	"strings"
)

// Class is what a document is, whatever its letter.
type Class uint8

// The classes. Unspecified is that of a spelling which names none.
const (
	Unspecified Class = iota
	Invoice
	DebitNote
	CreditNote
	Receipt
)

// Number is a document's identity. ARCA numbers each class and series apart.
type Number struct {
	Class Class
	// Series is "" when the letter is not known. Otherwise it is A, B, C, E or
	// M; FCEA, FCEB or FCEC for MiPyME credit invoices; TA, TB, TC or TM for
	// tiques; LSPA or LSPB for a utility's bills.
	Series      string
	PointOfSale uint32
	Serial      uint64
}

// The most digits that ARCA gives each part.
const (
	PointOfSaleDigits = 5
	SerialDigits      = 8
	codeDigits        = 3
)

// Parse reads a stored legal number. It differs from [ParseWritten] in one
// spelling: FC-0004-00000011 is how [Number.String] writes a Factura C.
func Parse(s string) (Number, bool) {
	n, ok := ParseWritten(s)
	if before, _, _ := cutDigits(s); ok && n.Series == "" && strings.EqualFold(strings.TrimSpace(before), "FC-") {
		n.Series = "C"
	}
	return n, ok
}

// ParseWritten reads a number as an ERP writes it, where FC is any factura:
// FA-0004-00000011, A0000400000011, 0004A00000011, 0001-NC-00001, 4-11,
// 0004/00000011 or, with ARCA's code first, 001-00004-00000011.
func ParseWritten(s string) (Number, bool) {
	before, first, rest := cutDigits(s)
	between, second, rest := cutDigits(rest)
	// Only the serial's full padding tells these two forms from dates and other ids.
	if last, third, end := cutDigits(rest); len(first) == codeDigits && len(third) == SerialDigits {
		kind, ok := arcaKinds[value(first)]
		if !ok || len(second) > PointOfSaleDigits || strings.TrimSpace(before) != "" || strings.TrimSpace(end) != "" ||
			!isSeparator(between) || last != between {
			return Number{}, false
		}
		kind.PointOfSale, kind.Serial = uint32(value(second)), value(third)
		return kind, true
	}
	if strings.TrimSpace(between) == "/" && len(second) == SerialDigits {
		between = "-"
	}
	if first == "" || strings.TrimSpace(rest) != "" {
		return Number{}, false
	}
	if second == "" {
		// Run together, a bare number is told from any other long id by its padding.
		width := len(first) - SerialDigits
		if strings.TrimSpace(between) != "" || width < PointOfSaleDigits-1 || (isSeparator(before) && first[0] != '0') {
			return Number{}, false
		}
		first, second = first[:width], first[width:]
	}
	if len(first) > PointOfSaleDigits || len(strings.TrimLeft(second, "0")) > SerialDigits {
		return Number{}, false
	}
	n, ok := parsePrefix(before, between)
	if !ok || !n.Complete() {
		return Number{}, false
	}
	n.PointOfSale, n.Serial = uint32(value(first)), value(second)
	return n, true
}

func parsePrefix(before, between string) (Number, bool) {
	switch {
	case !isSeparator(between):
		return parseWords(before + " " + between)
	case strings.ContainsAny(between, ".,/"): // An amount or a date.
		return Number{}, false
	case isSeparator(before):
		return Number{}, strings.TrimSpace(before) == ""
	}
	return parseWords(before)
}

// cutDigits splits s around its first run of digits.
func cutDigits(s string) (before, digits, after string) {
	fromDigits := strings.TrimLeftFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	after = strings.TrimLeft(fromDigits, "0123456789")
	return strings.TrimSuffix(s, fromDigits), strings.TrimSuffix(fromDigits, after), after
}

func value(digits string) uint64 {
	v, _ := strconv.ParseUint(digits, 10, 64) // Callers check the length.
	return v
}

// String returns the legalNumber that is sent. It is a stored format: changing
// it would upload every document again. An invoice with no letter has no
// prefix, so it is parsed back as Unspecified.
func (n Number) String() string {
	var prefix string
	switch family, letter := n.split(); {
	case n.Class == Unspecified || n.Class > Receipt || family == utility:
		prefix = n.Series
	case family == mipyme:
		prefix = mipymePrefixes[n.Class] + letter
	case n.Class != Invoice || letter != "":
		prefix = family + prefixes[n.Class] + letter
	}
	return strings.TrimPrefix(fmt.Sprintf("%s-%04d-%08d", prefix, n.PointOfSale, n.Serial), "-")
}

var (
	prefixes       = [...]string{Invoice: "F", DebitNote: "ND", CreditNote: "NC", Receipt: "REC"}
	mipymePrefixes = [...]string{Invoice: "FCE", DebitNote: "NDE", CreditNote: "NCE", Receipt: "RECE"}
)

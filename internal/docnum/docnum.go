// Package docnum reads the many spellings of an Argentine fiscal document's
// number, and writes the one that is sent as its legalNumber.
package docnum

import (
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
// 0004/00000011 or, with ARCA's code first, 001-00004-00000011. It does not allocate.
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
		return parseWords(before, between)
	case strings.ContainsAny(between, ".,/"): // An amount or a date.
		return Number{}, false
	case isSeparator(before):
		return Number{}, strings.TrimSpace(before) == ""
	}
	return parseWords(before, "")
}

// cutDigits splits s around its first run of digits.
func cutDigits(s string) (before, digits, after string) {
	i := 0
	for i < len(s) && s[i]-'0' > 9 {
		i++
	}
	j := i
	for j < len(s) && s[j]-'0' <= 9 {
		j++
	}
	return s[:i], s[i:j], s[j:]
}

func value(digits string) (v uint64) {
	for i := range len(digits) {
		v = v*10 + uint64(digits[i]-'0')
	}
	return v
}

// String returns the legalNumber that is sent. It is a stored format: changing
// it would upload every document again. An invoice with no letter has no
// prefix, so it is parsed back as Unspecified.
func (n Number) String() string {
	b := make([]byte, 0, 32)
	switch family, letter := n.split(); {
	case n.Class == Unspecified || n.Class > Receipt || family == utility:
		b = append(b, n.Series...)
	case family == mipyme:
		b = append(append(b, mipymePrefixes[n.Class]...), letter...)
	case n.Class != Invoice || letter != "":
		b = append(append(append(b, family...), prefixes[n.Class]...), letter...)
	}
	if len(b) > 0 {
		b = append(b, '-')
	}
	b = append(appendPadded(b, uint64(n.PointOfSale), PointOfSaleDigits-1), '-')
	return string(appendPadded(b, n.Serial, SerialDigits))
}

var (
	prefixes       = [...]string{Invoice: "F", DebitNote: "ND", CreditNote: "NC", Receipt: "REC"}
	mipymePrefixes = [...]string{Invoice: "FCE", DebitNote: "NDE", CreditNote: "NCE", Receipt: "RECE"}
)

func appendPadded(b []byte, v uint64, width int) []byte {
	var buf [20]byte
	digits := strconv.AppendUint(buf[:0], v, 10)
	for range width - len(digits) {
		b = append(b, '0')
	}
	return append(b, digits...)
}

package table

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/maxpaygo/maxpay-go/internal/check"
)

// Cell is one value of a row.
type Cell struct {
	Text string
	// number is nil unless the format itself types the cell as a number.
	number *numberStyle
}

// numberStyle is what a file says of a number, besides its digits.
type numberStyle struct {
	inWorkbook, date1904 bool
	// currency is the foreign currency that the cell's format shows, if any.
	currency string
}

// notAValue stands for a JSON array, or a formula with no result. It is spelled
// like a spreadsheet's errors, and rejected with them.
const notAValue = "#VALUE!"

// clean removes from a text what the eye does not see, and the marks that
// programs add for a spreadsheet's sake.
func clean(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = norm.NFC.String(strings.Map(visible, text))
	}
	text = strings.TrimSpace(text)
	switch {
	case text == "NULL", text == "null", text == `\N`, text == "NaN", text == "None":
		return ""
	case strings.HasPrefix(text, "'") && LeadingDigits(text[1:]) != "":
		return text[1:]
	case strings.HasPrefix(text, `="`) && strings.HasSuffix(text[2:], `"`):
		return strings.TrimSpace(text[2 : len(text)-1])
	}
	return text
}

func visible(r rune) rune {
	switch {
	case r >= ' ' && r <= '~', r == '\n', r == '\t':
		return r
	case check.IsInvisible(r):
		return dropRune
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

var (
	scientific       = regexp.MustCompile(`^-?\d([.,]\d+[eE][-+]?|[eE][-+])\d{1,3}$`)
	spreadsheetError = regexp.MustCompile(`^#(#+|N/[AD]|[¡¿]?[A-Z/0]+[!?])$`)
	inThrees         = regexp.MustCompile(`^[1-9]\d{0,2}((\.\d{3})*|(,\d{3})*|( \d{3})*|('\d{3})*)$`)
)

// IsScientific reports whether s is a number such as 7,43666E+13.
func IsScientific(s string) bool { return strings.ContainsAny(s, "eE") && scientific.MatchString(s) }

// IsSpreadsheetError reports whether s is a text such as #N/A.
func IsSpreadsheetError(s string) bool {
	return strings.HasPrefix(s, "#") && spreadsheetError.MatchString(s)
}

// Ungroup returns the digits of a number in threes, such as 1.234.567, if its
// separator is one of those given. It returns any other text as it is.
func Ungroup(s, separators string) string {
	if strings.ContainsAny(s, separators) && inThrees.MatchString(s) {
		return OnlyDigits(s)
	}
	return s
}

// WithoutZeroDecimals undoes a spreadsheet's 11.0 or 11,00.
func WithoutZeroDecimals(s string) string {
	whole := LeadingDigits(s)
	rest := s[len(whole):]
	if whole != "" && (rest == ".0" || rest == ",0" || rest == ".00" || rest == ",00") {
		return whole
	}
	return s
}

// WholeNumber reads a number of at most maxDigits, padded or grouped.
func WholeNumber(s string, maxDigits int) (uint64, bool) {
	s = Ungroup(WithoutZeroDecimals(s), ".,")
	n, err := strconv.ParseUint(s, 10, 63)
	return n, err == nil && len(strings.TrimLeft(s, "0")) <= maxDigits
}

// WasRounded reports whether a long number has only the six digits that Excel's
// 7,43666E+13 keeps, as it does after being saved in that form and opened again.
func WasRounded(number string) bool {
	return len(number) >= cuitDigits && len(strings.TrimRight(number, "0")) <= 6
}

// cuitDigits is the length of a CUIT or CUIL.
const cuitDigits = 11

var (
	cuitPrefixes = []string{"20", "23", "24", "27", "30", "33", "34"}
	// ARCA has a CUIT for all the people, companies or other bodies of each foreign country.
	countryPrefixes = []string{"50", "51", "55"}
)

// What can be wrong with a CUIT. Any number can have lost digits.
var (
	ErrLostDigits  = errors.New("digits were lost to scientific notation")
	ErrBadCUIT     = errors.New("not a CUIT")
	ErrCheckDigit  = errors.New("wrong check digit")
	ErrCUITPrefix  = errors.New("no CUIT starts with these digits")
	ErrGenericCUIT = errors.New("a generic CUIT, which names no one")
)

// DigitsAndLabel splits a text such as "DNI 12.345.678" into "12345678" and "dni".
func (c Cell) DigitsAndLabel() (number, label string) {
	text := WithoutZeroDecimals(width.Fold.String(c.Text))
	if strings.ContainsFunc(text, unicode.IsLetter) {
		label = strings.Join(Words(WithoutDigits(text)), "")
	}
	return OnlyDigits(text), label
}

// CUIT returns the digits of a CUIT or CUIL, however they are punctuated.
func (c Cell) CUIT() (string, error) {
	number, label := c.DigitsAndLabel()
	switch {
	case IsScientific(c.Text), c.isWorkbookNumber() && WasRounded(number):
		return "", ErrLostDigits
	case len(number) != cuitDigits, label != "" && label != "cuit" && label != "cuil" && label != "ar":
		return "", ErrBadCUIT
	}
	sum := 0
	for i, weight := range []int{5, 4, 3, 2, 7, 6, 5, 4, 3, 2} {
		sum += weight * int(number[i]-'0')
	}
	const checkDigitByRemainder = "09987654321"
	if number[cuitDigits-1] != checkDigitByRemainder[sum%11] {
		return "", ErrCheckDigit
	}
	switch prefix, body := number[:2], number[2:cuitDigits-1]; {
	case slices.Contains(countryPrefixes, prefix), body == "00000000":
		return "", ErrGenericCUIT
	case !slices.Contains(cuitPrefixes, prefix):
		return "", ErrCUITPrefix
	}
	return number, nil
}

func (c Cell) isWorkbookNumber() bool { return c.number != nil && c.number.inWorkbook }

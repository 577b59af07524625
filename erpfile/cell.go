package erpfile

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// notAValue stands for a JSON array, or a formula with no result. It is spelled
// like a spreadsheet's errors, and rejected with them.
const notAValue = "#VALUE!"

// clean removes from a cell what the eye does not see, and the marks that
// programs add for a spreadsheet's sake.
func clean(cell string) string {
	for i := range len(cell) {
		if cell[i] < ' ' || cell[i] > '~' {
			cell = norm.NFC.String(strings.Map(visible, cell))
			break
		}
	}
	switch cell = strings.TrimSpace(cell); {
	case len(cell) < 2:
	case cell == "NULL", cell == "null", cell == `\N`, cell == "NaN", cell == "None":
		return ""
	case cell[0] == '\'' && isDigit(cell[1]):
		return cell[1:]
	case len(cell) > 2 && cell[:2] == `="` && cell[len(cell)-1] == '"':
		return strings.TrimSpace(cell[2 : len(cell)-1])
	}
	return cell
}

func visible(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// leadingDigits counts the digits that s starts with.
func leadingDigits(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func allDigits(s string) bool { return leadingDigits(s) == len(s) }

// withoutZeroDecimals undoes a spreadsheet's 11.0 or 11,00.
func withoutZeroDecimals(s string) string {
	if n := leadingDigits(s); n > 0 {
		switch s[n:] {
		case ".0", ",0", ".00", ",00":
			return s[:n]
		}
	}
	return s
}

// wholeNumber reads a number of at most the given digits, padded or grouped.
func wholeNumber(s string, digits int) (uint64, bool) {
	if s = withoutZeroDecimals(s); !allDigits(s) {
		if !isGrouped(s, '.') && !isGrouped(s, ',') {
			return 0, false
		}
		s = onlyDigits(s)
	}
	n, err := strconv.ParseUint(s, 10, 63)
	return n, err == nil && len(strings.TrimLeft(s, "0")) <= digits
}

func onlyDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}

var (
	scientific       = regexp.MustCompile(`^-?\d([.,]\d+[eE][-+]?|[eE][-+])\d{1,3}$`)
	spreadsheetError = regexp.MustCompile(`^#(#+|N/[AD]|[¡¿]?[A-Z/0]+[!?])$`)
)

func isScientific(s string) bool {
	return len(s) > 3 && !isDigit(s[1]) && strings.ContainsAny(s, "eE") && (isDigit(s[0]) || s[0] == '-') && scientific.MatchString(s)
}

func isSpreadsheetError(s string) bool {
	return strings.HasPrefix(s, "#") && spreadsheetError.MatchString(s)
}

// quote makes a file's text safe and short for a message.
func quote(s string) string {
	const longest = 60
	if len(s) > longest {
		s = strings.ToValidUTF8(s[:longest], "") + "…"
	}
	return strconv.Quote(s)
}

func quoteAll(texts []string) string {
	const most = 40
	var quoted []string
	for _, text := range texts {
		if len(quoted) == most {
			return strings.Join(quoted, ", ") + " and more"
		} else if text != "" {
			quoted = append(quoted, quote(text))
		}
	}
	return strings.Join(quoted, ", ")
}

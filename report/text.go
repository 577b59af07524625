package report

import (
	"strings"
	"unicode"
)

// maxText is far below the 32,767 characters of a cell. Past those, Excel
// spills a CSV field into a new row, where it could start a formula.
const maxText = 2000

// plain makes s one line of valid UTF-8 that fits in a cell.
func plain(s string) string {
	n := 0
	return strings.Map(func(r rune) rune {
		switch n++; {
		case n > maxText+1:
			return -1
		case n > maxText:
			return '…'
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			return ' '
		}
		return r
	}, s)
}

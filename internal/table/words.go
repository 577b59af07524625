package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Words returns a text's words in small letters, without accents.
func Words(s string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return dropRune
		case r == 'º', r == '$', !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Sc):
			return ' '
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(s)))
}

// dropRune tells [strings.Map] to leave a character out.
const dropRune = -1

// HasAny reports whether words has one of a list, which has spaces between its words.
func HasAny(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(words, word) })
}

var fillerWords = []string{"de", "del", "la", "en", "ars", "pesos"}

var abbreviations = map[string]string{
	"n": "numero", "no": "numero", "nro": "numero", "num": "numero", "imp": "importe", "cod": "codigo", "doc": "documento",
	"comp": "comprobante", "compr": "comprobante", "comprob": "comprobante", "cbte": "comprobante", "cpte": "comprobante",
	"tot": "total", "fec": "fecha", "vto": "vencimiento", "venc": "vencimiento", "pto": "punto", "vta": "venta", "asoc": "asociado",
}

// percentOfVAT matches "% IVA", which without its sign would be the tax and not its rate.
var percentOfVAT = regexp.MustCompile(`(?i)^(% *(de )?i\.?v\.?a\.?|i\.?v\.?a\.? *\(?%\)?)$`)

// Fold makes a header's spellings equal, whatever their case, accents, spacing and abbreviations.
func Fold(header string) string {
	const longestHeader = 200
	var folded strings.Builder
	if strings.Contains(header, "%") && percentOfVAT.MatchString(header) {
		return "porcentajeiva"
	}
	for _, word := range Words(header[:min(len(header), longestHeader)]) {
		if !slices.Contains(fillerWords, word) {
			folded.WriteString(cmp.Or(abbreviations[word], word))
		}
	}
	return folded.String()
}

const digits = "0123456789"

// HasDigit reports whether s has a digit.
func HasDigit(s string) bool { return strings.ContainsAny(s, digits) }

// LeadingDigits returns the digits that s starts with.
func LeadingDigits(s string) string { return s[:len(s)-len(strings.TrimLeft(s, digits))] }

// AllDigits reports whether s has nothing but digits, which is so of an empty text.
func AllDigits(s string) bool { return strings.TrimLeft(s, digits) == "" }

// OnlyDigits removes everything else from s.
func OnlyDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return dropRune
		}
		return r
	}, s)
}

// WithoutDigits removes the digits from s.
func WithoutDigits(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "") }

// Quote makes a file's text safe and short for a message.
func Quote(s string) string {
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
		}
		if text != "" {
			quoted = append(quoted, Quote(text))
		}
	}
	return strings.Join(quoted, ", ")
}

package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

func amountValue(a maxpay.Amount) Value { return Money(a.Decimal()) }

func capitalized(s string) string {
	if s == "" {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// sentence joins phrases, in both languages.
func sentence(phrases ...reconcile.Words) Value {
	var english, spanish []string
	for _, phrase := range phrases {
		english, spanish = append(english, phrase.English), append(spanish, phrase.Spanish)
	}
	return prose(strings.Join(english, "; "), capitalized(strings.Join(spanish, "; ")))
}

// verbatim is the program's own text, which a workbook stores whole, and with its cell's style even if it is empty.
type verbatim string

// DocumentName is how reports and summaries name a document: by its legal number, or else by an id.
func DocumentName(d reconcile.DocumentPart) string {
	return cmp.Or(d.LegalNumber, d.ExternalID, strconv.FormatInt(d.ID, 10))
}

// nameList is a list of documents. A workbook's cell has the first few, and points to the sheet that has them all.
func nameList(names []string) Value {
	const mostInCell = 12
	spanish := strings.Join(names[:min(len(names), mostInCell)], ", ")
	if more := len(names) - mostInCell; more > 0 {
		spanish += fmt.Sprintf(" y %d más (ver la hoja %s)", more, documentsSheet)
	}
	return prose(strings.Join(names, ", "), spanish)
}

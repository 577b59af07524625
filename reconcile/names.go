package reconcile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// referenceLength is how many characters of a reference a bank's form keeps.
const referenceLength = 12

// nameIndex finds documents by what people call them.
type nameIndex struct {
	documents []*document
	byNumber  samedoc.Index
	// byText has legal numbers and external ids in capitals, whole and cut to their end.
	byText       map[string][]*document
	bySerial     map[uint64][]*document
	pointsOfSale map[uint32]bool
}

func newNameIndex(documents []*document) *nameIndex {
	x := &nameIndex{documents: documents, byText: map[string][]*document{}, bySerial: map[uint64][]*document{}, pointsOfSale: map[uint32]bool{}}
	for i, d := range documents {
		x.byNumber.Add(d.identity(), i)
		spellings := []string{d.LegalNumber, d.ExternalID}
		if number, isFiscal := samedoc.ReadNumber(d.LegalNumber, string(d.Type)); isFiscal {
			x.bySerial[number.Serial] = append(x.bySerial[number.Serial], d)
			x.pointsOfSale[number.PointOfSale] = true
			spellings = append(spellings, number.String(), fmt.Sprintf("%04d%08d", number.PointOfSale, number.Serial))
		}
		for _, spelling := range spellings {
			spelling = strings.ToUpper(strings.TrimSpace(spelling))
			x.addText(spelling, d)
			x.addText(spelling[max(len(spelling)-referenceLength, 0):], d)
		}
	}
	return x
}

func (x *nameIndex) addText(text string, d *document) {
	filed := x.byText[text]
	if text != "" && (len(filed) == 0 || filed[len(filed)-1] != d) {
		x.byText[text] = append(filed, d)
	}
}

func (d *document) identity() samedoc.Document {
	return samedoc.Document{AccountID: d.AccountID, Type: string(d.Type), LegalNumber: d.LegalNumber, ExternalID: d.ExternalID}
}

// find returns the documents that a name can mean: a legal number in any spelling, or an external id.
func (x *nameIndex) find(name string) []*document {
	name = strings.ToUpper(strings.TrimSpace(name))
	found := slices.Clone(x.byText[name])
	for _, position := range x.byNumber.Search(samedoc.Document{LegalNumber: name}) {
		d := x.documents[position]
		wanted := samedoc.Document{Type: string(d.Type), LegalNumber: name}
		if samedoc.Compare(wanted, d.identity(), true) >= samedoc.UnclearSeries && !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	// Notes are numbered apart, and whoever means one says so.
	if invoices := xslices.Filter(found, isInvoice); len(invoices) > 0 {
		found = invoices
	}
	if live := xslices.Filter(found, func(d *document) bool { return d.total() > 0 }); len(live) > 0 {
		found = live
	}
	return found
}

// findSerial returns the documents whose number ends in these digits, whatever their point of sale.
func (x *nameIndex) findSerial(digits string) []*document {
	serial, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return nil
	}
	return x.bySerial[serial]
}

// mentions are the documents in a deposit's text. Each element has those that one name can mean.
type mentions struct {
	// clear names are fiscal numbers and external ids. bare ones could be any other number.
	clear, bare [][]*document
	// missing says that the text has the number of an invoice that is not there.
	missing bool
}

const (
	// longestName is in words, as in "Nota de Crédito A 0001 00000123".
	longestName = 6
	// mostWords bounds the work on a text far longer than any bank's.
	mostWords = 200
)

// otherPapers come before numbers that look like an invoice's: payment orders, receipts, delivery notes.
var otherPapers = []string{"OP", "O/P", "O.P", "OC", "O/C", "ORDEN", "REMITO", "CUIT", "CUIL"}

func (x *nameIndex) read(text string) mentions {
	words := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:+|()", r) })
	words = words[:min(len(words), mostWords)]
	for i := range words {
		words[i] = strings.Trim(words[i], ".-#*")
	}
	var m mentions
	for len(words) > 0 {
		words = words[x.readFirstName(words, &m):]
	}
	return m
}

// readFirstName notes the longest name that the words begin with, and returns how many it has dealt with.
func (x *nameIndex) readFirstName(words []string, m *mentions) int {
	if slices.Contains(otherPapers, words[0]) {
		number := slices.IndexFunc(words[:min(len(words), longestName)], hasDigit)
		return max(number, 0) + 1
	}
	for count := min(len(words), longestName); count > 0; count-- {
		if x.readName(strings.Join(words[:count], " "), m) {
			return count
		}
	}
	// A bank may put its concept code in front with no space, and a payer may join numbers with slashes.
	for piece := range strings.SplitSeq(words[0], "/") {
		digits := strings.TrimLeftFunc(piece, func(r rune) bool { return !unicode.IsDigit(r) })
		isOtherPaper := slices.Contains(otherPapers, strings.Trim(strings.TrimSuffix(piece, digits), ".-"))
		if isOtherPaper || x.readName(piece, m) || x.readName(digits, m) {
			continue
		}
		if found := x.findSerial(digits); len(found) > 0 {
			m.bare = append(m.bare, found)
		}
	}
	return 1
}

func (x *nameIndex) readName(name string, m *mentions) (isName bool) {
	if !hasDigit(name) {
		return false
	}
	hasLetter := strings.ContainsFunc(name, unicode.IsLetter)
	number, isFiscal := docnum.ParseWritten(name)
	// Without a letter, only its padding tells a fiscal number from "cuota 1-3" or a date.
	isPadded := len(name) >= referenceLength && strings.Contains(name, "00")
	isClear := hasLetter || isPadded

	found := x.find(name)
	switch {
	case len(found) > 0 && (isClear || (isFiscal && len(name) >= referenceLength)):
		m.clear = append(m.clear, found)
	case len(found) > 0:
		m.bare = append(m.bare, slices.Concat(found, x.findSerial(name)))
	case isFiscal && (hasLetter || (isPadded && x.pointsOfSale[number.PointOfSale])):
		m.missing = m.missing || (number.Class != docnum.Receipt && number.Class != docnum.CreditNote)
	default:
		return false
	}
	return true
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

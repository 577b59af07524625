package bulk

import (
	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// fit is how well a document answers to the name that a note gives. A higher one is better.
type fit int

const (
	noFit fit = iota
	// fitsAsDebt is a debit note that is spelled just as a name that says no type.
	fitsAsDebt
	// fitsLoosely has no letter, or has the right letter in another series, such as FCEA for A.
	fitsLoosely
	fitsWell
)

// parentName is what a note says of its parent.
type parentName struct {
	text     string
	isFiscal bool
	number   docnum.Number
	// statesSeries says that the text has both a type and a letter.
	statesSeries bool
}

func readParentName(note *Document) parentName {
	name := parentName{text: note.ParentLegalNumber}
	name.number, name.isFiscal = samedoc.ReadNumber(name.text, string(maxpay.Invoice))
	written, _ := docnum.ParseWritten(name.text)
	name.statesSeries = written.Class != docnum.Unspecified && written.Series != ""

	// A note reduces a document of its own series, unless the name says another.
	own, _ := samedoc.ReadNumber(note.LegalNumber, string(note.Type))
	name.number.Series = written.Series
	if written.Series == "" || (!name.statesSeries && written.Series == samedoc.Letter(own.Series)) {
		name.number.Series = own.Series
	}
	return name
}

// fit is for a parent that has the name's serial.
func (name parentName) fit(p *parent) fit {
	wanted := name.number
	number, _ := samedoc.ReadNumber(p.legalNumber, string(p.typ))
	sameText := p.legalNumber == name.text
	sameLetter := samedoc.Letter(number.Series) == samedoc.Letter(wanted.Series)
	switch {
	case number.Class != wanted.Class && sameText:
		return fitsAsDebt
	case number.Class != wanted.Class || !name.isFiscal:
		return noFit
	case number.Series == wanted.Series || sameText:
		return fitsWell
	case number.Series == "" || wanted.Series == "" || (sameLetter && !name.statesSeries):
		return fitsLoosely
	}
	return noFit
}

package bulk

import (
	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

// serial is the part of a fiscal number that all of its spellings share.
type serial struct {
	pointOfSale uint32
	number      uint64
}

// fiscal is a legal number read as a fiscal document's number.
type fiscal struct {
	serial
	class  docnum.Class
	series string
}

// readFiscal takes the class from the type, if the spelling names none.
func readFiscal(legalNumber string, t maxpay.ReceivableType) (fiscal, bool) {
	n, ok := docnum.Parse(legalNumber)
	if n.Class == docnum.Unspecified {
		switch t {
		case maxpay.Invoice:
			n.Class = docnum.Invoice
		case maxpay.Debt:
			n.Class = docnum.DebitNote
		case maxpay.CreditNote:
			n.Class = docnum.CreditNote
		}
	}
	return fiscal{serial{n.PointOfSale, n.Serial}, n.Class, n.Series}, ok
}

// mayBe reports whether f and g can be one document: a number with no letter fits every series.
func (f fiscal) mayBe(g fiscal) bool {
	return f.serial == g.serial && f.class == g.class && (f.series == g.series || f.series == "" || g.series == "")
}

// letter is a series without its family: A for FCEA.
func (f fiscal) letter() string { return f.series[max(len(f.series)-1, 0):] }

// blurs reports whether legalNumber, read as f, may have been meant as g, of
// another series. To many ERPs FC is any factura, and A any series of that letter.
func (f fiscal) blurs(legalNumber string, g fiscal) bool {
	if f.serial != g.serial || f.class != g.class {
		return false
	}
	n, _ := docnum.Parse(legalNumber)
	return (f.series == "C" && f.class == docnum.Invoice) || (f.series == g.letter() && n.String() != legalNumber)
}

package maxpay

import (
	"cmp"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

// NormalizeTaxID returns the 11 digits of a CUIT or CUIL written with hyphens,
// dots or spaces. It does not test the check digit, which the API's own samples fail.
func NormalizeTaxID(taxID string) (string, error) {
	if err := check.TaxID(&taxID); err != nil {
		return "", err
	}
	return taxID, nil
}

// FiscalNumber spells a document's legal number as the uploader does, such as
// FA-0001-00012345. documentType is ARCA's code ("1") or a name ("Factura A", "NC B").
func FiscalNumber(documentType string, pointOfSale, number int) (string, error) {
	n, known := docnum.ParseKind(documentType)
	err := cmp.Or(
		check.That(known && n.Class != docnum.Unspecified && n.Complete(), "documentType", "must be one of ARCA's codes, or a name such as Factura A"),
		check.That(pointOfSale >= 0 && pointOfSale <= 99_999, "pointOfSale", "must be from 0 to 99999"),
		check.That(number > 0 && number <= 99_999_999, "number", "must be from 1 to 99999999"),
	)
	if err != nil {
		return "", err
	}
	n.PointOfSale, n.Serial = uint32(pointOfSale), uint64(number)
	return n.String(), nil
}

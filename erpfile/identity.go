package erpfile

import (
	"cmp"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// kind is what a cell says of a document's type.
type kind struct {
	docnum.Number
	// receivable is set for a type of the API that ARCA does not have.
	receivable maxpay.ReceivableType
}

var receivableTypes = map[docnum.Class]maxpay.ReceivableType{
	docnum.Invoice: maxpay.Invoice, docnum.DebitNote: maxpay.Debt, docnum.CreditNote: maxpay.CreditNote,
}

// kind reads a type or a letter. It is the zero value for an empty cell.
func (r *rowReader) kind(f *table.Field) kind {
	if r.Text(f) == "" {
		return kind{}
	}
	k, ok := parseKind(r.Text(f))
	if ok {
		return k
	}
	text := table.WithoutZeroDecimals(r.Text(f))
	other, isOther := docnum.ParseOtherType(text)
	switch {
	case f != fieldType || fieldDocumentType.Recognises(r.header.Name(f)):
		r.report(f, outcome.UnknownType) // Under "Tipo de documento", 80 is more likely a CUIT's code.
	case isOther:
		r.report(f, notToCollect(other))
		if other.Settled {
			r.doc.Skip = settledType(other)
		}
	case docnum.HasKnownCode(text):
		r.report(f, nameAgainstCode)
	default:
		r.report(f, outcome.UnknownType)
	}
	return kind{}
}

func parseKind(text string) (kind, bool) {
	if n, ok := docnum.ParseKind(table.WithoutZeroDecimals(text)); ok {
		return kind{Number: n}, true
	}
	name := maxpay.ReceivableType(strings.ToUpper(strings.Join(table.Words(text), "_")))
	switch {
	case name.Sign() < 0:
		return kind{docnum.Number{Class: docnum.CreditNote}, name}, true
	case strings.HasPrefix(string(name), "RECIBO"):
		return kind{Number: docnum.Number{Class: docnum.Receipt}}, true
	}
	return kind{}, false
}

// readIdentity sets the document's type, its numbers and its parent, and returns what is known of its number.
func (r *rowReader) readIdentity() docnum.Number {
	r.doc.LegalNumber, r.doc.ExternalID = r.asTyped(fieldLegalNumber), r.asTyped(fieldExternalID)
	k := r.kind(fieldType)
	var n docnum.Number
	var numbered bool
	switch {
	case r.doc.LegalNumber != "":
		// It is sent as typed, so only a type that would turn its sign is in conflict with it.
		shown, _ := docnum.ParseWritten(r.doc.LegalNumber)
		n = r.classAndSeries(k.Number, shown)
		if shown.Class != docnum.Unspecified && (n.Class == docnum.CreditNote) != (shown.Class == docnum.CreditNote) {
			r.report(fieldLegalNumber, typeConflict)
		}
	case r.Text(fieldNumber) != "":
		n, numbered = r.number()
		n = r.withKind(n, k.Number)
	default:
		n = r.classAndSeries(k.Number, n)
		if r.doc.ExternalID == "" {
			r.report(r.identityColumn(), outcome.NoIdentity)
		}
	}

	if n.Class == docnum.Unspecified && !r.reported(fieldType) {
		// A type that is empty or a mere letter, or a parent, may belong to a credit note.
		if r.header.Has(fieldType) || r.Text(fieldParent) != "" {
			r.report(fieldType, noType)
		} else {
			n.Class = docnum.Invoice
		}
	}
	r.doc.Type = cmp.Or(k.receivable, receivableTypes[n.Class])
	if n.Class == docnum.Receipt {
		r.doc.Skip = receipt
	}
	// The type is part of the identity, so a number that lacks it must not pass for another's.
	if numbered && n.Class != docnum.Unspecified && n.Complete() {
		r.doc.LegalNumber = n.String()
	} else if r.doc.LegalNumber == "" {
		r.doc.LegalNumber = r.Text(fieldNumber)
	}
	r.doc.ParentLegalNumber = r.parent(n)
	return n
}

// classAndSeries returns the class and series of a row whose identity is sent as typed,
// and sets Series to the letter and point of sale that it has not shown.
func (r *rowReader) classAndSeries(kind, shown docnum.Number) docnum.Number {
	number, _ := docnum.ParseWritten(r.Text(fieldNumber))
	letter, _ := docnum.ParseKind(r.Text(fieldLetter))
	letter = docnum.Number{Series: cmp.Or(letter.Series, number.Series)}
	n, _ := withoutFA(kind, r.Text(fieldType), letter).Merge(letter)
	var parts []string
	if n.Series != "" && n.Series != shown.Series {
		parts = append(parts, n.Series)
	}
	point, _ := table.WholeNumber(r.Text(fieldPointOfSale), docnum.PointOfSaleDigits)
	point = cmp.Or(point, uint64(number.PointOfSale))
	if point != 0 && point != uint64(shown.PointOfSale) {
		parts = append(parts, fmt.Sprintf("%04d", point))
	}
	r.doc.Series = strings.Join(parts, "-")
	return docnum.Number{Class: cmp.Or(n.Class, shown.Class, number.Class), Series: cmp.Or(n.Series, shown.Series)}
}

// withoutFA drops the A of a type FA, which beside a letter is an ERP's word for any factura.
func withoutFA(kind docnum.Number, written string, beside docnum.Number) docnum.Number {
	if beside.Series != "" && strings.EqualFold(written, "FA") {
		kind.Series = ""
	}
	return kind
}

func (r *rowReader) identityColumn() *table.Field {
	for _, f := range []*table.Field{fieldLegalNumber, fieldNumber} {
		if r.header.Has(f) {
			return f
		}
	}
	return fieldExternalID
}

func (r *rowReader) asTyped(f *table.Field) string {
	if table.IsScientific(r.Text(f)) {
		r.report(f, lostDigits)
	}
	return r.Text(f)
}

// number reads a whole number from its cell, or a serial beside its point of sale.
func (r *rowReader) number() (n docnum.Number, ok bool) {
	text := r.Text(fieldNumber)
	point, hasPoint := table.WholeNumber(cmp.Or(r.Text(fieldPointOfSale), "0"), docnum.PointOfSaleDigits)
	if !hasPoint {
		r.report(fieldPointOfSale, badPointOfSale)
	}
	hasPoint = hasPoint && r.Text(fieldPointOfSale) != ""

	serial, isSerial := table.WholeNumber(text, docnum.SerialDigits)
	if isSerial {
		n, ok = docnum.Number{PointOfSale: uint32(point), Serial: serial}, hasPoint
	} else {
		n, ok = docnum.ParseWritten(text)
	}
	switch {
	case isSerial:
		if !hasPoint && !r.reported(fieldPointOfSale) {
			r.report(fieldNumber, noPointOfSale)
		}
	case !ok && table.IsScientific(text):
		r.report(fieldNumber, lostDigits)
	case !ok:
		r.report(fieldNumber, badNumber)
	case hasPoint && uint64(n.PointOfSale) != point:
		r.report(fieldPointOfSale, pointOfSaleConflict)
	}

	if to := r.Text(fieldNumberTo); ok && to != "" && to != text {
		if serial, isSerial := table.WholeNumber(to, docnum.SerialDigits); !isSerial || serial != n.Serial && serial != 0 {
			r.report(fieldNumberTo, numberRange)
		}
	}
	return n, ok
}

// withKind adds to n the row's type and letter.
func (r *rowReader) withKind(n, kind docnum.Number) docnum.Number {
	n, ok := n.Merge(r.kind(fieldLetter).Number)
	if !ok {
		r.report(fieldLetter, typeConflict)
	}
	n, ok = n.Merge(withoutFA(kind, r.Text(fieldType), n))
	if !ok {
		r.report(fieldType, typeConflict)
	} else if !n.Complete() {
		r.report(fieldType, noLetter)
	}
	return n
}

// parent returns the parent as typed, unless other columns hold part of it.
func (r *rowReader) parent(own docnum.Number) string {
	text := r.Text(fieldParent)
	if strings.Trim(text, "0- ") == "" {
		return ""
	}
	n, ok := docnum.ParseWritten(text)
	completed := false
	if serial, isSerial := table.WholeNumber(text, docnum.SerialDigits); isSerial {
		point, hasPoint := table.WholeNumber(cmp.Or(r.Text(fieldParentPointOfSale), r.Text(fieldPointOfSale)), docnum.PointOfSaleDigits)
		n, ok, completed = docnum.Number{PointOfSale: uint32(point), Serial: serial}, hasPoint, hasPoint
	} else if ok && r.Text(fieldLetter) != "" && !r.header.Has(fieldLegalNumber) && !strings.HasSuffix(own.Series, "A") {
		// A file that keeps the letter apart may write "FA 0001-00000011" for a Factura B.
		bare := withoutFA(n, strings.Trim(text, "0123456789-/ "), own)
		n, completed = bare, bare != n
	}
	if ok && r.Text(fieldParentType) != "" {
		kind := withoutFA(r.kind(fieldParentType).Number, r.Text(fieldParentType), docnum.Number{Series: cmp.Or(own.Series, n.Series)})
		n, completed = n.Merge(kind)
		if !completed || !n.Complete() {
			r.report(fieldParentType, typeConflict)
		}
	}
	if completed {
		return n.String()
	}
	return r.asTyped(fieldParent)
}

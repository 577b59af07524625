package erpfile

import (
	"cmp"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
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
func (b *builder) kind(f field) kind {
	text := b.cell[f]
	k, ok := b.kinds[text]
	if ok || text == "" {
		return k
	}
	if k, ok = parseKind(text); !ok {
		b.report(f, unknownType)
		return k
	}
	b.kinds[b.intern(text)] = k
	return k
}

func parseKind(text string) (kind, bool) {
	if n, ok := docnum.ParseKind(withoutZeroDecimals(text)); ok {
		return kind{Number: n}, true
	}
	switch name := maxpay.ReceivableType(strings.ToUpper(strings.Join(words(text), "_"))); {
	case name.Sign() < 0:
		return kind{docnum.Number{Class: docnum.CreditNote}, name}, true
	case strings.HasPrefix(string(name), "RECIBO"):
		return kind{Number: docnum.Number{Class: docnum.Receipt}}, true
	}
	return kind{}, false
}

// readIdentity sets the document's type, its numbers and its parent, and returns what is known of its number.
func (b *builder) readIdentity() docnum.Number {
	b.doc.LegalNumber, b.doc.ExternalID = b.asTyped(fieldLegalNumber), b.asTyped(fieldExternalID)
	k := b.kind(fieldType)
	var n docnum.Number
	var numbered bool
	switch {
	case b.doc.LegalNumber != "":
		// It is sent as typed, so only a type that would turn its sign is in conflict with it.
		shown, _ := docnum.ParseWritten(b.doc.LegalNumber)
		n = b.stated(k.Number, shown)
		if shown.Class != docnum.Unspecified && (n.Class == docnum.CreditNote) != (shown.Class == docnum.CreditNote) {
			b.report(fieldLegalNumber, typeConflict)
		}
	case b.cell[fieldNumber] != "":
		n, numbered = b.number()
		n = b.withKind(n, k.Number)
	default:
		if n = b.stated(k.Number, n); b.doc.ExternalID == "" {
			b.report(b.identityColumn(), noIdentity)
		}
	}

	if n.Class == docnum.Unspecified && !b.reported(fieldType) {
		// A type that is empty or a mere letter, or a parent, may belong to a credit note.
		if b.head.has(fieldType) || b.cell[fieldParent] != "" {
			b.report(fieldType, noType)
		} else {
			n.Class = docnum.Invoice
		}
	}
	b.doc.Type = cmp.Or(k.receivable, receivableTypes[n.Class])
	if n.Class == docnum.Receipt {
		b.doc.Skip = receipt
	}
	// The type is part of the identity, so a number that lacks it must not pass for another's.
	if numbered && n.Class != docnum.Unspecified && n.Complete() {
		b.doc.LegalNumber = n.String()
	} else if b.doc.LegalNumber == "" {
		b.doc.LegalNumber = strings.Clone(b.cell[fieldNumber])
	}
	b.doc.ParentLegalNumber = b.parent(n)
	return n
}

// stated returns the class and series of a row whose identity is sent as typed,
// and sets Series to the letter and point of sale that it has not shown.
func (b *builder) stated(kind, shown docnum.Number) docnum.Number {
	number, _ := docnum.ParseWritten(b.cell[fieldNumber])
	letter, _ := docnum.ParseKind(b.cell[fieldLetter])
	letter = docnum.Number{Series: cmp.Or(letter.Series, number.Series)}
	n, _ := withoutFA(kind, b.cell[fieldType], letter).Merge(letter)
	var parts []string
	if n.Series != "" && n.Series != shown.Series {
		parts = append(parts, n.Series)
	}
	point, _ := wholeNumber(b.cell[fieldPointOfSale], docnum.PointOfSaleDigits)
	if point = cmp.Or(point, uint64(number.PointOfSale)); point != 0 && point != uint64(shown.PointOfSale) {
		parts = append(parts, fmt.Sprintf("%04d", point))
	}
	b.doc.Series = b.intern(strings.Join(parts, "-"))
	return docnum.Number{Class: cmp.Or(n.Class, shown.Class, number.Class), Series: cmp.Or(n.Series, shown.Series)}
}

// withoutFA drops the A of a type FA, which beside a letter is an ERP's word for any factura.
func withoutFA(kind docnum.Number, written string, beside docnum.Number) docnum.Number {
	if beside.Series != "" && strings.EqualFold(written, "FA") {
		kind.Series = ""
	}
	return kind
}

func (b *builder) identityColumn() field {
	for _, f := range [...]field{fieldLegalNumber, fieldNumber} {
		if b.head.has(f) {
			return f
		}
	}
	return fieldExternalID
}

func (b *builder) asTyped(f field) string {
	if isScientific(b.cell[f]) {
		b.report(f, lostDigits)
	}
	return strings.Clone(b.cell[f])
}

// number reads a whole number from its cell, or a serial beside its point of sale.
func (b *builder) number() (n docnum.Number, ok bool) {
	text := b.cell[fieldNumber]
	point, hasPoint := wholeNumber(cmp.Or(b.cell[fieldPointOfSale], "0"), docnum.PointOfSaleDigits)
	if !hasPoint {
		b.report(fieldPointOfSale, badPointOfSale)
	}
	hasPoint = hasPoint && b.cell[fieldPointOfSale] != ""

	if serial, isSerial := wholeNumber(text, docnum.SerialDigits); isSerial {
		n, ok = docnum.Number{PointOfSale: uint32(point), Serial: serial}, hasPoint
		if !hasPoint && !b.reported(fieldPointOfSale) {
			b.report(fieldNumber, noPointOfSale)
		}
	} else if n, ok = docnum.ParseWritten(text); !ok && isScientific(text) {
		b.report(fieldNumber, lostDigits)
	} else if !ok {
		b.report(fieldNumber, badNumber)
	} else if hasPoint && uint64(n.PointOfSale) != point {
		b.report(fieldPointOfSale, pointOfSaleConflict)
	}

	if to := b.cell[fieldNumberTo]; ok && to != "" && to != text {
		if serial, isSerial := wholeNumber(to, docnum.SerialDigits); !isSerial || serial != n.Serial && serial != 0 {
			b.report(fieldNumberTo, numberRange)
		}
	}
	return n, ok
}

// withKind adds to n the row's type and letter.
func (b *builder) withKind(n, kind docnum.Number) docnum.Number {
	n, ok := n.Merge(b.kind(fieldLetter).Number)
	if !ok {
		b.report(fieldLetter, typeConflict)
	}
	if n, ok = n.Merge(withoutFA(kind, b.cell[fieldType], n)); !ok {
		b.report(fieldType, typeConflict)
	} else if !n.Complete() {
		b.report(fieldType, noLetter)
	}
	return n
}

// parent returns the parent as typed, unless other columns hold part of it.
func (b *builder) parent(own docnum.Number) string {
	text := b.cell[fieldParent]
	if strings.Trim(text, "0- ") == "" {
		return ""
	}
	n, ok := docnum.ParseWritten(text)
	completed := false
	if serial, isSerial := wholeNumber(text, docnum.SerialDigits); isSerial {
		point, hasPoint := wholeNumber(cmp.Or(b.cell[fieldParentPointOfSale], b.cell[fieldPointOfSale]), docnum.PointOfSaleDigits)
		n, ok, completed = docnum.Number{PointOfSale: uint32(point), Serial: serial}, hasPoint, hasPoint
	} else if ok && b.cell[fieldLetter] != "" && !b.head.has(fieldLegalNumber) && !strings.HasSuffix(own.Series, "A") {
		// A file that keeps the letter apart may write "FA 0001-00000011" for a Factura B.
		bare := withoutFA(n, strings.Trim(text, "0123456789-/ "), own)
		n, completed = bare, bare != n
	}
	if ok && b.cell[fieldParentType] != "" {
		kind := withoutFA(b.kind(fieldParentType).Number, b.cell[fieldParentType], docnum.Number{Series: cmp.Or(own.Series, n.Series)})
		if n, completed = n.Merge(kind); !completed || !n.Complete() {
			b.report(fieldParentType, typeConflict)
		}
	}
	if completed {
		return n.String()
	}
	return b.asTyped(fieldParent)
}

package erpfile

import (
	"cmp"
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
	if k.Number, ok = docnum.ParseKind(withoutZeroDecimals(text)); !ok {
		name := maxpay.ReceivableType(strings.ToUpper(strings.Join(words(text), "_")))
		switch {
		case name.Sign() < 0:
			k = kind{docnum.Number{Class: docnum.CreditNote}, name}
		case strings.HasPrefix(string(name), "RECIBO"):
			k = kind{Number: docnum.Number{Class: docnum.Receipt}}
		default:
			b.report(f, unknownType)
			return kind{}
		}
	}
	b.kinds[b.intern(text)] = k
	return k
}

// readIdentity sets the document's type, its numbers and its parent.
func (b *builder) readIdentity() {
	b.doc.LegalNumber, b.doc.ExternalID = b.asTyped(fieldLegalNumber), b.asTyped(fieldExternalID)
	k := b.kind(fieldType)
	var n docnum.Number
	var numbered bool
	switch {
	case b.doc.LegalNumber != "":
		// It is sent as typed, so only a type that would turn its sign is in conflict with it.
		typed, _ := docnum.Parse(b.doc.LegalNumber)
		n.Class = cmp.Or(k.Class, typed.Class)
		if typed.Class != docnum.Unspecified && (n.Class == docnum.CreditNote) != (typed.Class == docnum.CreditNote) {
			b.report(fieldLegalNumber, typeConflict)
		}
	case b.cell[fieldNumber] != "":
		n, numbered = b.number()
		n = b.withKind(n, k.Number)
	default:
		if n.Class = k.Class; b.doc.ExternalID == "" {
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
	b.doc.ParentLegalNumber = b.parent()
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
	} else if n, ok = docnum.Parse(text); !ok && isScientific(text) {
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
	// Beside a letter, FA is an ERP's word for any factura.
	if n.Series != "" && strings.EqualFold(b.cell[fieldType], "FA") {
		kind.Series = ""
	}
	if n, ok = n.Merge(kind); !ok {
		b.report(fieldType, typeConflict)
	} else if !n.Complete() {
		b.report(fieldType, noLetter)
	}
	return n
}

// parent returns the parent as typed, unless other columns hold part of it.
func (b *builder) parent() string {
	text := b.cell[fieldParent]
	if strings.Trim(text, "0- ") == "" {
		return ""
	}
	n, ok := docnum.Parse(text)
	completed := false
	if serial, isSerial := wholeNumber(text, docnum.SerialDigits); isSerial {
		point, hasPoint := wholeNumber(cmp.Or(b.cell[fieldParentPointOfSale], b.cell[fieldPointOfSale]), docnum.PointOfSaleDigits)
		n, ok, completed = docnum.Number{PointOfSale: uint32(point), Serial: serial}, hasPoint, hasPoint
	}
	if ok && b.cell[fieldParentType] != "" {
		if n, completed = n.Merge(b.kind(fieldParentType).Number); !completed || !n.Complete() {
			b.report(fieldParentType, typeConflict)
		}
	}
	if completed {
		return n.String()
	}
	return b.asTyped(fieldParent)
}

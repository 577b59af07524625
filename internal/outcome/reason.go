package outcome

import "fmt"

// Reason explains an outcome, in English and in Spanish for accounting. Its
// texts may quote the source, so escape them for wherever they are shown.
type Reason struct {
	// Code is stable and for programs, such as "bad-date".
	Code string
	// Text says what is the matter, and Fix what to do about it, if anything.
	Text, Fix               string
	SpanishText, SpanishFix string
}

// NewReason defines a reason. Its two texts may have the verbs of package fmt, for [Fill].
func NewReason(code, text, fix, spanishText, spanishFix string) *Reason {
	return &Reason{code, text, fix, spanishText, spanishFix}
}

// Fill returns a copy of a reason, with args in both of its texts.
func Fill(r *Reason, args ...any) *Reason {
	return NewReason(r.Code, fmt.Sprintf(r.Text, args...), r.Fix, fmt.Sprintf(r.SpanishText, args...), r.SpanishFix)
}

// The reasons that several packages give. Any other is defined by the one package that gives it.
// The texts of BadTaxID and UnknownType follow the value that they are about.
var (
	NoBuyer = NewReason("no-buyer", "the buyer is not identified, and Max Pay needs a CUIT or CUIL", "",
		"el comprador no está identificado, y Max Pay exige CUIT o CUIL", "")
	NoIdentity = NewReason("no-identity",
		"the document has no number", "give it a number, a legalNumber or an externalId, so that it is never uploaded twice",
		"el comprobante no tiene número", "indique un número, un legalNumber o un externalId, para que nunca se cargue dos veces")
	BadTaxID = NewReason("bad-tax-id", "is not a CUIT or CUIL of 11 digits", "correct the buyer's CUIT",
		"no es un CUIT o CUIL de 11 dígitos", "corrija el CUIT del comprador")
	UnknownType = NewReason("unknown-type", "is not a known type of document", "use ARCA's code, or a name such as Factura A, NC or ND",
		"no es un tipo de comprobante conocido", "use el código de ARCA, o un nombre como Factura A, NC o ND")
)

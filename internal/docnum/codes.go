package docnum

import (
	"regexp"
	"strings"
)

// arcaKinds has the type codes of ARCA that are invoices, notes or receipts.
var arcaKinds = func() map[uint64]Number {
	kinds := map[uint64]Number{}
	for series, codes := range map[string][]uint64{ // Invoice, debit note, credit note, receipt.
		"A": {1, 2, 3, 4}, "B": {6, 7, 8, 9}, "C": {11, 12, 13, 15}, "E": {19, 20, 21}, "M": {51, 52, 53, 54},
		"FCEA": {201, 202, 203}, "FCEB": {206, 207, 208}, "FCEC": {211, 212, 213},
		"TA": {81, 115, 112}, "TB": {82, 116, 113}, "TC": {111, 117, 114}, "TM": {118, 120, 119},
		"LSPA": {17}, "LSPB": {18},
	} {
		for i, code := range codes {
			kinds[code] = Number{Class: Invoice + Class(i), Series: series}
		}
	}
	return kinds
}()

// OtherType is a type of ARCA's that has no legal number here, because it is never uploaded.
type OtherType struct {
	Name string
	// Settled is set for a sale paid on the spot, or a paper that records no sale.
	// Of the others, the row does not show who owes whom.
	Settled bool
}

var otherTypes = map[uint64]OtherType{
	5:   {"Nota de venta al contado A", true},
	10:  {"Nota de venta al contado B", true},
	16:  {"Nota de venta al contado C", true},
	55:  {"Nota de venta al contado M", true},
	70:  {"Recibo de factura de crédito", true},
	80:  {"Informe diario de cierre (Z)", true},
	83:  {"Tique", true},
	88:  {"Remito electrónico", true},
	91:  {"Remito R", true},
	109: {"Tique C", true},
	110: {"Tique nota de crédito", true},

	22:  {Name: "Factura con permiso de exportación simplificado"},
	23:  {Name: "Comprobante A de compra primaria de pesca"},
	24:  {Name: "Comprobante A de consignación primaria de pesca"},
	25:  {Name: "Comprobante B de compra primaria de pesca"},
	26:  {Name: "Comprobante B de consignación primaria de pesca"},
	27:  {Name: "Liquidación única comercial impositiva A"},
	28:  {Name: "Liquidación única comercial impositiva B"},
	29:  {Name: "Liquidación única comercial impositiva C"},
	30:  {Name: "Comprobante de compra de bienes usados"},
	31:  {Name: "Mandato o consignación"},
	32:  {Name: "Comprobante de compra de materiales a reciclar"},
	33:  {Name: "Liquidación primaria de granos"},
	34:  {Name: "Comprobante A del anexo I de la RG 1415"},
	35:  {Name: "Comprobante B del anexo I de la RG 1415"},
	36:  {Name: "Comprobante C del anexo I de la RG 1415"},
	37:  {Name: "Nota de débito o documento equivalente de la RG 1415"},
	38:  {Name: "Nota de crédito o documento equivalente de la RG 1415"},
	39:  {Name: "Otro comprobante A de la RG 1415"},
	40:  {Name: "Otro comprobante B de la RG 1415"},
	41:  {Name: "Otro comprobante C de la RG 1415"},
	43:  {Name: "Nota de crédito de liquidación única comercial impositiva B"},
	44:  {Name: "Nota de crédito de liquidación única comercial impositiva C"},
	45:  {Name: "Nota de débito de liquidación única comercial impositiva A"},
	46:  {Name: "Nota de débito de liquidación única comercial impositiva B"},
	47:  {Name: "Nota de débito de liquidación única comercial impositiva C"},
	48:  {Name: "Nota de crédito de liquidación única comercial impositiva A"},
	49:  {Name: "Comprobante de compra de bienes no registrables a consumidores finales"},
	50:  {Name: "Recibo factura A del régimen de factura de crédito"},
	56:  {Name: "Comprobante M del anexo I de la RG 1415"},
	57:  {Name: "Otro comprobante M de la RG 1415"},
	58:  {Name: "Cuenta de venta y líquido producto M"},
	59:  {Name: "Liquidación M"},
	60:  {Name: "Cuenta de venta y líquido producto A"},
	61:  {Name: "Cuenta de venta y líquido producto B"},
	63:  {Name: "Liquidación A"},
	64:  {Name: "Liquidación B"},
	66:  {Name: "Despacho de importación"},
	68:  {Name: "Liquidación C"},
	89:  {Name: "Resumen de datos"},
	90:  {Name: "Nota de crédito de otros comprobantes exceptuados"},
	99:  {Name: "Otro comprobante, exceptuado de la RG 1415"},
	195: {Name: "Factura T"},
	196: {Name: "Nota de débito T"},
	197: {Name: "Nota de crédito T"},
	331: {Name: "Liquidación secundaria de granos"},
	332: {Name: "Certificación electrónica de granos"},
}

// cutCode splits a text such as "003 - Nota de Crédito A" into its code and its name.
func cutCode(s string) (code uint64, name string, ok bool) {
	before, digits, after := cutDigits(s)
	name = strings.TrimFunc(after, func(r rune) bool { return separates(r) || r == ':' })
	_, moreDigits, _ := cutDigits(name)
	isNumber := moreDigits != "" && !strings.Contains(name, "1415") // A resolution, in some of ARCA's names.
	return value(digits), name, digits != "" && len(digits) <= codeDigits && isSeparator(before) && !isNumber
}

// ParseOtherType reads a code that [ParseKind] does not, alone or before a name that agrees with it.
func ParseOtherType(s string) (OtherType, bool) {
	code, name, ok := cutCode(s)
	other, known := otherTypes[code]
	if !ok || !known {
		return OtherType{}, false
	}
	if name == "" {
		return other, true
	}
	// ARCA words these names in several ways, which all start alike.
	const start = 2
	named, isKind := parseWords(name)
	if isKind && named.Complete() {
		return OtherType{}, false
	}
	return other, len(name) >= start && strings.EqualFold(name[:start], other.Name[:start])
}

// HasKnownCode reports whether s starts with one of ARCA's codes, whatever name follows it.
func HasKnownCode(s string) bool {
	code, _, ok := cutCode(s)
	_, isKind := arcaKinds[code]
	_, isOther := otherTypes[code]
	return ok && (isKind || isOther)
}

// nameStarts has how the name of each class begins, even if it is cut short or its accents are damaged.
var nameStarts = map[Class]*regexp.Regexp{
	Invoice:    regexp.MustCompile(`(?i)^(ti(que|cket)\W*)?(fa?c|invoice|venta|liq\S* (de )?serv)`),
	DebitNote:  regexp.MustCompile(`(?i)^(ti(que|cket)\W*)?(n/?d\b|(n\w*\W+(de\W+)?)?d\S{0,2}b)`),
	CreditNote: regexp.MustCompile(`(?i)^(ti(que|cket)\W*)?(n/?c\b|(n\w*\W+(de\W+)?)?cr\S{0,2}d)`),
	Receipt:    regexp.MustCompile(`(?i)^rec(ibo|\b)`),
}

var (
	notASale   = regexp.MustCompile(`(?i)pro.?forma|compra|proveedor|anulad|borrador|presupuesto`)
	loneLetter = regexp.MustCompile(`[ "]([ABC])([ "]|$)`)
)

// withName checks a code against the name beside it, since an ERP may number its types in its own way.
func (n Number) withName(name string) (Number, bool) {
	if named, ok := parseWords(name); ok {
		return n.Merge(named)
	}
	_, letter := n.split()
	written := loneLetter.FindStringSubmatch(name)
	// The codes of class M are also used for a class A with a legend.
	otherLetter := written != nil && written[1] != letter && letter != "M"
	return n, nameStarts[n.Class].MatchString(name) && !notASale.MatchString(name) && !otherLetter
}

package docnum

import (
	"cmp"
	"strings"
	"unicode"
)

// The families whose series are numbered apart from the ordinary letters.
const (
	mipyme  = "FCE"
	tique   = "T"
	utility = "LSP" // Liquidación de servicios públicos.
)

// names has the words for a type, without its letter, as parseWords joins them.
var names = func() map[string]Number {
	names := map[string]Number{}
	for kind, words := range map[Number]string{
		{Class: Invoice}: "F FA FC NF FV FAV FAC FACT FRA FACTURA FACTURAS FACTURAVENTA FACTURACLIENTE FACTURAEXPORTACION INVOICE CUSTOMERINVOICE",
		{Class: DebitNote}: "ND NDV DEBITO NDEBITO NOTADEBITO NOTASDEBITO NOTADEBITOPOROPERACIONESCONELEXTERIOR " +
			"NDP DEB DEBITOVENTA NOTADEBITOVENTA NOTADEBITOCLIENTE DEBT DEBITNOTE DEBITMEMO",
		{Class: CreditNote}: "NC NCV NCR NCRED CREDITO NCREDITO NOTACREDITO NOTASCREDITO NOTACREDITOPOROPERACIONESCONELEXTERIOR " +
			"NCP CRE CREDITOVENTA NOTACREDITOVENTA NOTACREDITOCLIENTE CREDITNOTE CREDITMEMO CUSTOMERCREDITNOTE",
		{Class: Receipt}:                    "RE RC REC RBO RECIBO RECIBOS RECEIPT",
		{Class: Invoice, Series: mipyme}:    "FCE FACTURACREDITO FACTURACREDITOMIPYME FACTURAMIPYME",
		{Class: DebitNote, Series: mipyme}:  "NDE NDFCE NOTADEBITOMIPYME",
		{Class: CreditNote, Series: mipyme}: "NCE NCFCE NOTACREDITOMIPYME",
		{Class: Invoice, Series: tique}:     "TF TIQUE TIQUEFACTURA TICKETFACTURA",
		{Class: Invoice, Series: utility}:   "LSP LIQUIDACIONSERVICIOSPUBLICOS LIQUIDACIONSERVICIOSPUBLICOSCLASE",
		{Class: DebitNote, Series: tique}:   "TND TIQUENOTADEBITO",
		{Class: CreditNote, Series: tique}:  "TNC TIQUENOTACREDITO",
	} {
		for word := range strings.FieldsSeq(words) {
			names[word] = kind
		}
	}
	return names
}()

// ParseKind reads a document's type: ARCA's code ("3", "003 - Nota de Crédito
// A"), a name ("Factura A", "N/C", "FCA") or a letter alone. It sets Class and
// Series. For "FCE" or "Tique" the result is not [Number.Complete].
func ParseKind(s string) (Number, bool) {
	if _, digits, _ := cutDigits(s); digits == "" {
		return parseWords(s, "")
	}
	code, name, ok := cutCode(s)
	kind, known := arcaKinds[code]
	if !ok || !known {
		return Number{}, false
	}
	if name == "" {
		return kind, true
	}
	return kind.withName(name)
}

// Complete reports whether the series has its letter, if it needs one.
func (n Number) Complete() bool {
	return n.Series != mipyme && n.Series != tique && n.Series != utility
}

// Merge adds to n what kind says of its class and series. It reports false if
// they contradict each other.
func (n Number) Merge(kind Number) (Number, bool) {
	family, letter := n.split()
	otherFamily, otherLetter := kind.split()
	if differ(n.Class, kind.Class) || differ(family, otherFamily) || differ(letter, otherLetter) {
		return n, false
	}
	n.Class = cmp.Or(n.Class, kind.Class)
	family, letter = cmp.Or(family, otherFamily), cmp.Or(letter, otherLetter)
	if family == "" || letter == "" {
		n.Series = cmp.Or(family, letter)
		return n, true
	}
	for _, series := range [...]string{"FCEA", "FCEB", "FCEC", "TA", "TB", "TC", "TM", "LSPA", "LSPB"} {
		if last := len(series) - 1; series[:last] == family && series[last:] == letter {
			n.Series = series
			return n, true
		}
	}
	return n, false
}

func differ[T comparable](a, b T) bool {
	var unset T
	return a != b && a != unset && b != unset
}

// NeedsCUIT reports whether ARCA issues the series only to a buyer with a CUIT.
func (n Number) NeedsCUIT() bool {
	family, letter := n.split()
	return family == mipyme || letter == "A" || letter == "M"
}

func (n Number) split() (family, letter string) {
	if n.Series == "" || !n.Complete() {
		return n.Series, ""
	}
	last := len(n.Series) - 1
	return n.Series[:last], n.Series[last:]
}

// parseWords reads a type's name, which may come in two parts.
func parseWords(first, second string) (Number, bool) {
	var buf [96]byte
	if len(first)+len(second) > len(buf) {
		return Number{}, false
	}
	name, lastWord := buf[:0], 0
	for _, part := range [...]string{first, second} {
		for word := range strings.FieldsFuncSeq(part, separates) {
			start := len(name)
			name = appendWord(name, word, start > 0)
			if len(name) > start {
				lastWord = len(name) - start
			}
		}
	}
	if len(name) == 0 {
		return Number{}, false
	}
	if string(name) == "FC" && strings.Contains(first, ".") {
		lastWord = len(name) // F.C. is one abbreviation.
	}
	// A last character may be the letter or the end of a name: FAC is any
	// factura, while FA-C and FCC are a Factura C.
	head, i := name[:len(name)-1], strings.IndexByte(letters, name[len(name)-1])
	kind, hasHead := names[string(head)]
	hasLetter := i >= 0 && (hasHead || len(head) == 0)
	if whole, ok := names[string(name)]; ok && (!hasLetter || lastWord > 1 && !endsInLetter(string(name))) {
		return whole, true
	}
	if !hasLetter {
		return Number{}, false
	}
	return kind.Merge(Number{Series: letters[i : i+1]})
}

const letters = "ABCEM"

// endsInLetter has the names that, with no letter after them, are prefixes of our own.
func endsInLetter(name string) bool {
	return name == "FA" || name == "NDE" || name == "NCE"
}

// appendWord adds a word in capitals without accents, unless it tells nothing.
func appendWord(name []byte, word string, afterAnother bool) []byte {
	start := len(name)
	for _, r := range word {
		switch r = unicode.ToUpper(r); {
		case r == '/' || r == 'º' || r == '°' || unicode.Is(unicode.Mn, r):
		case r == 'É':
			name = append(name, 'E')
		case r == 'Ó':
			name = append(name, 'O')
		case r == 'Ú':
			name = append(name, 'U')
		case r < unicode.MaxASCII:
			name = append(name, byte(r))
		default:
			name = append(name, '?')
		}
	}
	switch string(name[start:]) {
	case "DE", "ELECTRONICA", "NRO":
		return name[:start]
	case "N":
		if afterAnother {
			return name[:start]
		}
	case "MIPYMES", "VENTAS":
		return name[:len(name)-1]
	case mipyme:
		if strings.HasSuffix(string(name[:start]), "MIPYME") {
			return name[:start]
		}
	}
	return name
}

func separates(r rune) bool {
	switch r {
	case '-', '_', '.', '(', ')', '"', '#', '\u2010', '\u2011', '\u2013':
		return true
	}
	return unicode.IsSpace(r)
}

// isSeparator reports whether s has no word in it.
func isSeparator(s string) bool { return strings.TrimFunc(s, separates) == "" }

package docnum

import (
	"cmp"
	"slices"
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
		return parseWords(s)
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
	if family != "" && letter != "" && !slices.Contains(familySeries, family+letter) {
		return n, false
	}
	n.Series = family + letter
	return n, true
}

var familySeries = []string{"FCEA", "FCEB", "FCEC", "TA", "TB", "TC", "TM", "LSPA", "LSPB"}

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

// parseWords reads a type's name.
func parseWords(text string) (Number, bool) {
	const longestName = 96
	if len(text) > longestName {
		return Number{}, false
	}
	words := tellingWords(text)
	if len(words) == 0 {
		return Number{}, false
	}
	// A last character may be the letter or the end of a name: FAC is any
	// factura, while FA-C and FCC are a Factura C.
	name := strings.Join(words, "")
	head, last := name[:len(name)-1], name[len(name)-1:]
	kind, isKind := names[head]
	mayBeLetter := strings.Contains("ABCEM", last) && (isKind || head == "")
	isAbbreviation := name == "FC" && strings.Contains(text, ".") // F.C.
	standsApart := words[len(words)-1] == last && !isAbbreviation
	isOwnPrefix := name == "FA" || name == "NDE" || name == "NCE"
	whole, isWhole := names[name]
	if mayBeLetter && (!isWhole || standsApart || isOwnPrefix) {
		return kind.Merge(Number{Series: last})
	}
	return whole, isWhole
}

// tellingWords returns a name's words in capitals without accents, less those that tell nothing.
func tellingWords(text string) (words []string) {
	plain := plainLetters.Replace(strings.Map(upperWithoutMark, text))
	for word := range strings.FieldsFuncSeq(plain, separates) {
		switch {
		case word == "DE", word == "ELECTRONICA", word == "NRO":
		case word == "N" && len(words) > 0:
		case word == mipyme && strings.HasSuffix(strings.Join(words, ""), "MIPYME"):
		case word == "MIPYMES", word == "VENTAS":
			words = append(words, strings.TrimSuffix(word, "S"))
		default:
			words = append(words, word)
		}
	}
	return words
}

var plainLetters = strings.NewReplacer("É", "E", "Ó", "O", "Ú", "U", "/", "", "º", "", "°", "")

// upperWithoutMark drops an accent that is written apart from its letter.
func upperWithoutMark(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return unicode.ToUpper(r)
}

func separates(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("-_.()\"#\u2010\u2011\u2013", r)
}

// isSeparator reports whether s has no word in it.
func isSeparator(s string) bool { return strings.TrimFunc(s, separates) == "" }

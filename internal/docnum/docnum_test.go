package docnum_test

import (
	"cmp"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

func Example() {
	n, _ := docnum.Parse("N/C A 00004-11")
	fmt.Println(n)
	// Output: NCA-0004-00000011
}

// These are stored by Max Pay. A change here uploads every document again.
func TestGoldenLegalNumbers(t *testing.T) {
	golden := map[int]string{
		1: "FA", 2: "NDA", 3: "NCA", 4: "RECA", 6: "FB", 7: "NDB", 8: "NCB", 9: "RECB",
		11: "FC", 12: "NDC", 13: "NCC", 15: "RECC", 19: "FE", 20: "NDE", 21: "NCE",
		51: "FM", 52: "NDM", 53: "NCM", 54: "RECM",
		201: "FCEA", 202: "NDEA", 203: "NCEA", 206: "FCEB", 207: "NDEB", 208: "NCEB", 211: "FCEC", 212: "NDEC", 213: "NCEC",
		81: "TFA", 82: "TFB", 111: "TFC", 115: "TNDA", 116: "TNDB", 117: "TNDC", 112: "TNCA", 113: "TNCB", 114: "TNCC",
		118: "TFM", 119: "TNCM", 120: "TNDM", 17: "LSPA", 18: "LSPB",
	}
	for code := range 1000 {
		n, ok := docnum.ParseKind(strconv.Itoa(code))
		require.Equal(t, golden[code] != "", ok, code)
		if ok {
			n.PointOfSale, n.Serial = 4, 11
			assert.Equal(t, golden[code]+"-0004-00000011", n.String())
			back, _ := docnum.Parse(n.String())
			assert.Equal(t, n, back, code)
		}
	}
	for class, want := range []string{"12345-00000001", "12345-00000001", "ND-12345-00000001", "NC-12345-00000001", "REC-12345-00000001"} {
		assert.Equal(t, want, docnum.Number{Class: docnum.Class(class), PointOfSale: 12345, Serial: 1}.String())
	}
}

var spellings = map[string]string{
	"A0001000000384": "A-0010-00000384", "A000100001234": "A-0001-00001234", "A 00004-00056383": "A-0004-00056383",
	"FA-A 00001-00000011": "FA-0001-00000011", "FA-B 00001-00000011": "FB-0001-00000011", "FA-C 1-11": "FC-0001-00000011",
	"A-00004-00000751": "A-0004-00000751", "0001A00012345": "A-0001-00012345", "0005-00002587": "0005-00002587",
	"5-2587": "0005-00002587", " 5 - 2587 ": "0005-00002587", "000500002587": "0005-00002587",
	"0001-NC-00001": "NC-0001-00000001", "nc-0004-00000011": "NC-0004-00000011", "NC 0004A00000011": "NCA-0004-00000011",
	"FAC 0004-00000011": "0004-00000011", "FC 0004-00000011": "0004-00000011", "FC-0004-00000011": "FC-0004-00000011",
	"FCA0000400000011": "FA-0004-00000011", "Factura A Nº 4-11": "FA-0004-00000011", "NCE-A 00004-00000011": "NCEA-0004-00000011",
	"Nota de Crédito B 4-11": "NCB-0004-00000011", "001-00004-00000011": "FA-0004-00000011", "203-0004-00000011": "NCEA-0004-00000011",
	"0004/00000011": "0004-00000011",

	"005-00004-00000011": "", "001-4-11": "", "NC 001-00004-00000011": "", "001-00004-00000011-2": "",
	"": "", "11": "", "CUOTA-2026-05-17": "", "202605-00012345": "", "2026-05-17": "", "30-71234567-1": "", "202605000123": "",
	"1-123456789": "", "4.11": "", "5/2026": "", "-4-11": "", "4-11-": "", "4-11 bis": "", "X0000400000011": "", "FCE-4-11": "",
	"7,43666E+13": "", "4E+11": "", "4,11": "", "PEDIDO-4-11": "",
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		n, ok := docnum.Parse(text)
		if assert.Equal(t, want != "", ok, text) && ok {
			assert.Equal(t, want, n.String(), text)
		}
	}
}

func TestFCIsALetterOnlyWhenStored(t *testing.T) {
	stored, _ := docnum.Parse("FC-0004-00000011")
	written, _ := docnum.ParseWritten("FC-0004-00000011")
	assert.Equal(t, "C", stored.Series)
	assert.Equal(t, docnum.Number{Class: docnum.Invoice, PointOfSale: 4, Serial: 11}, written)
}

func TestParseKind(t *testing.T) {
	kind := func(c docnum.Class, series string) docnum.Number { return docnum.Number{Class: c, Series: series} }
	for want, texts := range map[docnum.Number][]string{
		kind(docnum.Invoice, ""):        {"FAC", "FC", "F/C", "factura", "INVOICE", "Factura de venta"},
		kind(docnum.Invoice, "A"):       {"FCA", "FA", "Factura A", `FACTURA "A"`, "001", "1 - Factura A"},
		kind(docnum.Invoice, "FCE"):     {"FCE"},
		kind(docnum.Invoice, "FCEA"):    {"Factura de Crédito Electrónica MiPyMEs (FCE) A", "FCE A"},
		kind(docnum.CreditNote, ""):     {"N/C", "NC", "N.C.", "CREDIT_NOTE", "Nota de Cre\u0301dito", "Nota de Cre\u0300dito"},
		kind(docnum.CreditNote, "A"):    {"NCA", "N/C A", "3 - NOTA DE CRÉDITO A"},
		kind(docnum.CreditNote, "FCEB"): {"Nota de Crédito Electrónica MiPyMEs (FCE) B"},
		kind(docnum.DebitNote, ""):      {"N/D", "DEBT", "Nota de débito"},
		kind(docnum.Receipt, ""):        {"REC", "Recibo"},
		kind(docnum.Unspecified, "B"):   {"b"},
		{}:                              {"", "Remito", "5", "2 - Nota de Crédito", "1.5", "FCE M", "1001"},
	} {
		for _, text := range texts {
			got, ok := docnum.ParseKind(text)
			if assert.Equal(t, want != docnum.Number{}, ok, text) && ok {
				assert.Equal(t, want, got, text)
			}
		}
	}
}

func TestANameHasToAgreeWithItsCode(t *testing.T) {
	for text, agrees := range map[string]bool{
		"81 - Tique Factura A Controladores Fiscales": true, "3 - Nota de CrÃ©dito A": true, "2 - Nota de D\ufffdbito A": true,
		"51 - Factura A con leyenda": true, "19 - Factura de Exportación E": true, "17 - Liquidación de Servicios Públicos Clase A": true,
		"203 - Nota de Crédito electrónica MiPyMEs (FCE) A": true, "3 - N. Créd.": true, "4 - Recibos A": true,
		"1 - Presupuesto": false, "2 - Devolución": false, "1 - Factura proforma": false, "3 - Nota de pedido": false,
		"1 - Factura B contado": false, "4 - Recargo": false, "1 - Nota de crédito por factura": false, "3 cuotas": false,
	} {
		_, ok := docnum.ParseKind(text)
		assert.Equal(t, agrees, ok, text)
	}
}

func TestOtherTypes(t *testing.T) {
	for _, code := range []int{5, 10, 16, 55, 33, 34, 35, 36, 37, 38, 39, 40, 41, 58, 59, 60, 61, 63, 64, 68, 83, 110} {
		other, ok := docnum.ParseOtherType(strconv.Itoa(code))
		require.True(t, ok, code)
		named, ok := docnum.ParseOtherType(fmt.Sprintf("%03d - %s", code, other.Name))
		assert.True(t, ok, other.Name)
		assert.Equal(t, other, named)
	}
	for _, text := range []string{"1", "5 - Factura A", "5 - Nota de crédito", "83 - Ajuste", "998", "Remito"} {
		_, ok := docnum.ParseOtherType(text)
		assert.False(t, ok, text)
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		docnum.ParseKind(text)
		n, ok := docnum.Parse(text)
		if !ok {
			return
		}
		back, ok := docnum.Parse(n.String())
		require.True(t, ok, n)
		if n.Series == "" {
			n.Class, back.Class = cmp.Or(n.Class, docnum.Invoice), cmp.Or(back.Class, docnum.Invoice)
		}
		require.Equal(t, n, back)
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		docnum.Parse("NCA-0004-00000011")
	}
}

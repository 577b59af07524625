package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// syncedRows is a file that is uploaded, and then synced with other rows. Its rows leave out the first column, the CUIT.
type syncedRows struct {
	header, before, after string
	// status is the sync's, and books the status of each record afterwards.
	status int
	books  string
}

func (c syncedRows) file(rows string) string {
	const cuit = "\n30712345671;Kiosco;"
	return "CUIT;Razon social;" + c.header + cuit + strings.ReplaceAll(rows, "\n", cuit) + "\n"
}

func checkSyncedRows(t *testing.T, cases map[string]syncedRows, flags ...string) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			env, fake := serve(t)
			run := func(command, rows string) int {
				e := invoke(t, env, c.file(rows), append([]string{command, "-"}, flags...)...)
				t.Log(e.stdout, e.stderr)
				return e.status
			}
			require.Equal(t, statusDone, run("upload", c.before))
			assert.Equal(t, c.status, run("sync", c.after))
			var books []string
			for _, r := range fake.Receivables() {
				books = append(books, r.Status)
			}
			assert.Equal(t, c.books, strings.Join(books, " "))
		})
	}
}

func TestSyncClosesNoRecordForARowThatMayBeAnotherDocument(t *testing.T) {
	const typed, invoice = "Tipo;Letra;Numero;Total;Estado", "Factura;A;0001-00000001;100;"
	const untyped, numbered = "legalNumber;Total;Estado;Xyz", "A-0001-00000001;100;;"
	checkSyncedRows(t, map[string]syncedRows{
		"a delivery note":           {typed, invoice, "Remito;A;FA-0001-00000001;30;Anulado", statusPerson, "PENDING"},
		"a credit note":             {typed, invoice, "Nota de credito;A;FA-0001-00000001;30;Anulado", statusPerson, "PENDING"},
		"another letter":            {typed, invoice, "Factura;B;A-0001-00000001;30;Anulado", statusPerson, "PENDING"},
		"an unreadable paid total":  {typed, invoice, "Factura;A;0001-00000001;1x0;Pagado", statusPerson, "PENDING"},
		"a type in another column":  {untyped, numbered, "A-0001-00000001;0;Anulado;Nota de credito\nA-0001-00000009;5;Anulado;Flete", statusPerson, "PENDING"},
		"annulled in another":       {untyped, numbered, "A-0001-00000001;100;Pagado;Anulada", statusPerson, "PENDING"},
		"a negative total":          {untyped, numbered, "A-0001-00000001;-30;Anulado;", statusPerson, "PENDING"},
		"in doubt, and not stored":  {typed, invoice, "Remito;A;FA-0001-00000002;30;Anulado", statusDone, "PENDING"},
		"annulled, with no total":   {typed, invoice, "Factura;A;0001-00000001;;Anulado", statusDone, "DISABLED"},
		"annulled in both columns":  {untyped, numbered, "A-0001-00000001;100;Anulado;Anulada", statusDone, "DISABLED"},
		"annulled, and Cancelado":   {"legalNumber;Total;Estado;Anulado", "P-1;100;;", "P-1;100;Cancelado;Si", statusDone, "DISABLED"},
		"paid, in another currency": {untyped, numbered, "A-0001-00000001;USD 2;Pagado;", statusDone, "PAID"},
	})
}

func TestSyncPaysNoRecordWhoseRowAlsoSaysThatItIsOwed(t *testing.T) {
	const header, owed = "legalNumber;Total;Saldo;Estado;Estado de pago", "P-1;100;100;;"
	checkSyncedRows(t, map[string]syncedRows{
		"paid, with a balance":   {header, owed, "P-1;100;40;Cobrado;", statusPerson, "PENDING"},
		"paid, and paid in part": {header, owed, "P-1;100;;Cobrado;Parcial", statusPerson, "PENDING"},
		"unpaid, with none":      {header, owed, "P-1;100;0;Pendiente;", statusPerson, "PENDING"},
		"issued, with none":      {header, owed, "P-1;100;0,00;Emitida;", statusDone, "PAID"},
		"paid, with a dash":      {header, owed, "P-1;100;-;Cobrado;", statusDone, "PAID"},
	})
}

func TestSyncAddsUpTheVATRatesOfAClosedDocument(t *testing.T) {
	const header = "legalNumber;Alicuota;Neto;IVA;Total;Estado"
	rows := func(status string) string {
		return "0001-00000001;21;100;21;121;" + status + "\n0001-00000001;10,5;200;21;221;" + status
	}
	checkSyncedRows(t, map[string]syncedRows{
		"annulled": {header, rows(""), rows("Anulado"), statusDone, "DISABLED"},
		"paid":     {header, rows(""), rows("Pagado"), statusDone, "PAID"},
	})
}

func TestSyncPaysAConvertedRecordOnlyForWhatWasInvoiced(t *testing.T) {
	const header, owed = "legalNumber;Moneda;Tipo de cambio;Total;Estado", "P-1;USD;1200;10;"
	checkSyncedRows(t, map[string]syncedRows{
		"at another rate": {header, owed, "P-1;USD;1300;10;Pagado", statusDone, "PAID"},
		"another amount":  {header, owed, "P-1;USD;1200;4;Pagado", statusPerson, "PENDING"},
	}, "--convert-currency")
}

// Left out in silence, a note that the ERP has applied would leave the invoice's debt too high.
func TestAPaidNoteThatWasNeverStoredIsQuestionedWhileItsInvoiceIsOwed(t *testing.T) {
	file := syncedRows{header: "legalNumber;receivableType;parentLegalNumber;Total;Estado"}.file
	const owed, paid, other = "P-1;INVOICE;;100;", "P-1;INVOICE;;100;Pagado", "P-2;INVOICE;;50;"
	const note, paidNote = "\nN-1;CREDIT_NOTE;P-1;10;", "\nN-1;CREDIT_NOTE;P-1;10;Pagado"
	for name, c := range map[string]struct {
		before, after string
		status        int
	}{
		"its invoice is new":        {other, owed + paidNote, statusPerson},
		"its invoice is stored":     {owed, owed + paidNote, statusPerson},
		"the file lacks it":         {owed, other + paidNote, statusPerson},
		"the note is stored":        {owed + note, owed + paidNote, statusDone},
		"its invoice is paid":       {owed, paid + paidNote, statusDone},
		"neither was stored":        {other, paid + paidNote, statusDone},
		"it names no known invoice": {other, other + paidNote, statusDone},
	} {
		for _, command := range []string{"upload", "sync"} {
			t.Run(command+": "+name, func(t *testing.T) {
				env, _ := serve(t)
				require.Equal(t, statusDone, invoke(t, env, file(c.before), "upload", "-").status)
				e := invoke(t, env, file(c.after), command, "-")
				assert.Equal(t, c.status, e.status, e.stdout)
				assert.Equal(t, c.status == statusPerson, strings.Contains(e.stdout, "is still owed in Max Pay"), e.stdout)
			})
		}
	}
}

func TestSyncPaysANoteWithItsInvoiceUnlessTheFileShowsItUnused(t *testing.T) {
	const header = "legalNumber;receivableType;parentLegalNumber;Total;Saldo;Estado"
	const owed, paid, note = "P-1;INVOICE;;100;;\n", "P-1;INVOICE;;100;;Pagado\n", "N-1;CREDIT_NOTE;P-1;10;"
	checkSyncedRows(t, map[string]syncedRows{
		"issued":         {header, owed + note + ";", paid + note + ";Emitida", statusDone, "PAID PAID"},
		"pending":        {header, owed + note + ";", paid + note + ";Pendiente", statusDone, "PAID PENDING"},
		"with a balance": {header, owed + note + ";", paid + note + "-10;", statusDone, "PAID PENDING"},
	})
}

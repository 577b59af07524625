package erpfile

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// Withholdings is a file of withholding certificates.
type Withholdings struct {
	// Certificates are the good rows, in the file's order.
	Certificates []reconcile.Certificate
	// Perceptions counts the rows that were left out as perceptions. A supplier
	// charges those on a purchase, so they explain no deposit.
	Perceptions int
	BadRows     []BadRow
}

// BadRow is a row of withholdings or of decisions that cannot be used.
type BadRow struct {
	Line int
	// Why names the line and, if one is at fault, the column.
	Why reconcile.Words
}

var (
	certificateTaxID     = table.NewField("taxId", "cuit agente ret./perc., cuit agente retencion, cuit agente, cuit cliente", "cuit, cuit/cuil, numero cuit")
	certificateDate      = table.NewField("date", "fecha ret./perc., fecha retencion, fecha certificado", "fecha", "fecha emision")
	certificateNumber    = table.NewField("number", "numero certificado, certificado numero, numero retencion, certificate number", "certificado, certificate", "numero")
	certificateAmount    = table.NewField("amount", "importe ret./perc., importe retenido, importe retencion, monto retenido, monto retencion", "retencion, retenido", "importe, monto")
	certificateOperation = table.NewField("operation", "descripcion operacion, tipo operacion, operacion")
)

var withholdingsLayout = &table.Layout{
	Holds:    "withholdings",
	Fields:   []*table.Field{certificateTaxID, certificateDate, certificateNumber, certificateAmount, certificateOperation, fieldCurrency},
	Required: [][]*table.Field{{certificateTaxID}, {certificateDate}, {certificateNumber}, {certificateAmount}},
	Amounts:  []*table.Field{certificateAmount},
	Dates:    []*table.Field{certificateDate},
}

// Only the texts of these reasons are shown.
var (
	emptyCell        = &outcome.Reason{Text: "is empty", SpanishText: "está vacía"}
	notAWithholding  = &outcome.Reason{Text: "is neither RETENCION nor PERCEPCION", SpanishText: "no es RETENCION ni PERCEPCION"}
	notAboveZero     = &outcome.Reason{Text: "is not above zero", SpanishText: "no es mayor que cero"}
	notACertificate  = &outcome.Reason{Text: "is not a certificate's number", SpanishText: "no es un número de certificado"}
	notACustomer     = &outcome.Reason{Text: "is a generic CUIT, which names no customer", SpanishText: "es un CUIT genérico, que no identifica a un cliente"}
	otherCertificate = &outcome.Reason{
		Text:        "has the same CUIT and number as line %d, with another date or amount",
		SpanishText: "tiene el mismo CUIT y número que la línea %d, con otra fecha u otro importe",
	}
)

// ReadWithholdings reads certificates, each with the customer's CUIT, a date, a number and an
// amount, from any format that [Read] takes. ARCA's Mis Retenciones is one such file.
//
// The fields for [Options.Columns] are taxId, date, number, amount, operation and currencyCode.
func ReadWithholdings(r io.Reader, opts Options) (*Withholdings, error) {
	t, err := table.Open(r, withholdingsLayout, opts.forTable())
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if err := checkPerceptionsShow(t.Header); err != nil {
		return nil, err
	}
	if err := t.Survey(func(row table.Row) bool { return !isCertificatesTotal(row) }); err != nil {
		return nil, err
	}
	if err := t.Settle(); err != nil {
		return nil, err
	}

	file := &Withholdings{}
	var rows []certificateRow
	err = t.Each(func(row table.Row) {
		if row.Flaw == nil && isOperation(row, "percepcion perception") {
			file.Perceptions++
			return
		}
		rows = append(rows, readCertificate(&rowReader{Row: row.WithMergedCells(), header: t.Header}))
	})
	if err != nil {
		return nil, err
	}
	rejectContradictions(rows)
	for _, row := range rows {
		if row.bad != nil {
			file.BadRows = append(file.BadRows, *row.bad)
		} else {
			file.Certificates = append(file.Certificates, row.Certificate)
		}
	}
	return file, nil
}

// checkPerceptionsShow refuses a file that mixes withholdings and perceptions, and does not say which is which.
func checkPerceptionsShow(h *table.Header) error {
	amount := h.Name(certificateAmount)
	if h.Has(certificateOperation) || h.Chosen(certificateOperation) || !table.HasAny(table.Words(amount), "perc percepcion") {
		return nil
	}
	return fmt.Errorf("the column %s may hold perceptions, and no column says which rows they are: name it with %s or, if all are withholdings, pass %s",
		table.Quote(amount), setColumn(certificateOperation, "HEADER"), setColumn(certificateOperation, ""))
}

// isOperation takes "Retención IVA" for a withholding, and not "Anulación de retención" or "Retención anulada".
func isOperation(row table.Row, names string) bool {
	words := table.Words(row.Text(certificateOperation))
	return len(words) > 0 && table.HasAny(words[:1], names) && !table.HasAny(words, "anulada anulado anulacion")
}

func isCertificatesTotal(row table.Row) bool {
	if table.HasDigit(row.Text(certificateTaxID)) || table.HasDigit(row.Text(certificateNumber)) {
		return false
	}
	return slices.ContainsFunc(row.Texts(), func(cell string) bool { return isTotalsLabel(cell, false) })
}

type certificateRow struct {
	reconcile.Certificate
	line int
	bad  *BadRow
}

func readCertificate(r *rowReader) certificateRow {
	const longestNumber = 40
	for _, f := range []*table.Field{certificateTaxID, certificateDate, certificateNumber, certificateAmount} {
		if r.Text(f) == "" {
			r.report(f, emptyCell)
		}
	}
	if r.header.Has(certificateOperation) && !isOperation(r.Row, "retencion withholding") {
		r.report(certificateOperation, notAWithholding)
	}
	c := reconcile.Certificate{
		TaxID: r.withholderTaxID(), Date: r.date(certificateDate),
		Number: table.WithoutZeroDecimals(r.Text(certificateNumber)), Amount: r.withheldAmount(),
	}
	if c.Date.IsZero() {
		r.report(certificateDate, badDate)
	}
	if table.IsScientific(c.Number) {
		r.report(certificateNumber, lostDigits)
	}
	if !isNonzero(c.Number) || len(c.Number) > longestNumber {
		r.report(certificateNumber, notACertificate)
	}
	return certificateRow{Certificate: c, line: r.Line, bad: newBadRow(r.Line, r.rejection())}
}

func (r *rowReader) withholderTaxID() string {
	taxID, err := r.Cell(certificateTaxID).CUIT()
	if err != nil {
		r.report(certificateTaxID, cmp.Or(problems[err], notACustomer))
	}
	return taxID
}

func (r *rowReader) withheldAmount() maxpay.Amount {
	amount, err := r.Amount(certificateAmount)
	r.reportError(certificateAmount, err)
	if amount.Sign() <= 0 {
		r.report(certificateAmount, notAboveZero)
	}
	r.checkPesos(certificateAmount, foreignCurrency)
	return amount
}

// newBadRow returns nil for no reason.
func newBadRow(line int, reason *outcome.Reason) *BadRow {
	if reason == nil {
		return nil
	}
	return &BadRow{Line: line, Why: reconcile.Words{English: reason.Text, Spanish: reason.SpanishText}}
}

// rejectContradictions uses no row of a certificate whose rows differ. One may annul the other with a negative amount.
func rejectContradictions(rows []certificateRow) {
	byCertificate := map[string][]*certificateRow{}
	for i := range rows {
		if row := &rows[i]; row.TaxID != "" && row.Number != "" {
			byCertificate[row.LegalNumber()] = append(byCertificate[row.LegalNumber()], row)
		}
	}
	for _, same := range byCertificate {
		first := same[0]
		differs := func(row *certificateRow) bool { return row.Date != first.Date || row.Amount != first.Amount }
		i := slices.IndexFunc(same, differs)
		if i < 0 {
			continue
		}
		for _, row := range same {
			other := same[i]
			if differs(row) {
				other = first
			}
			row.bad = cmp.Or(row.bad, newBadRow(row.line, atLine(*outcome.Fill(otherCertificate, other.line), row.line)))
		}
	}
}

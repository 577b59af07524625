package report

import (
	"cmp"
	"unicode/utf8"

	"github.com/maxpaygo/maxpay-go/bulk"
)

const proseWidth = 60

var detailColumns = []struct {
	title string
	width float64
}{
	{"Línea", 10}, {"Comprobante", 24}, {"Resultado", 16}, {"Tipo", 18}, {"Emisión", 13}, {"Vencimiento", 17},
	{"CUIT", 16}, {"Razón social", 36}, {"Importe", 21}, {"Moneda", 13}, {"Motivo", proseWidth}, {"Qué hacer", proseWidth},
	{"Código del motivo", 23}, {"CAE", 19}, {"ID externo", 24}, {"ID en Max Pay", 19}, {"ID de cuenta", 17},
	{"CVU", 28}, {"Alias", 26},
}

func (b workbook) detail() table {
	t := table{name: "Detalle", rows: len(b.Rows), row: b.detailRow}
	for _, column := range detailColumns {
		t.header = append(t.header, text(b.header, column.title))
		t.widths = append(t.widths, column.width)
	}
	return t
}

func (b workbook) detailRow(i int) (cells []cell, lines int) {
	row, r := &b.Rows[i], recordOf(b.Result, i)
	if row.Reason != nil {
		r.Reason, r.Fix = cmp.Or(row.Reason.SpanishText, r.Reason), cmp.Or(row.Reason.SpanishFix, r.Fix)
	}
	var amount cell
	if !r.Amount.IsZero() {
		amount = money(b.money, row.Document.SignedAmount())
	}
	longest := max(utf8.RuneCountInString(r.Reason), utf8.RuneCountInString(r.Fix))
	return []cell{
		b.id(int64(r.Line)), text(b.text, r.LegalNumber), b.outcomeCell(r.Outcome), text(b.text, typeName(r.Type)),
		b.day(r.IssueDate), b.day(r.DueDate), text(b.text, r.TaxID), text(b.text, r.BusinessName),
		amount, text(b.text, r.Currency), text(b.wrapped, r.Reason), text(b.wrapped, r.Fix), text(b.text, r.ReasonCode),
		text(b.text, r.AuthCode), text(b.text, r.ExternalID), b.id(r.ReceivableID), b.id(r.AccountID),
		text(b.text, r.CVU), text(b.text, r.Alias),
	}, 1 + longest/proseWidth
}

func (b workbook) outcomeCell(o bulk.Outcome) cell {
	outcome := outcomeIn(b.Result, o)
	if outcome.attention {
		return text(b.attention, outcome.name)
	}
	return text(b.text, outcome.name)
}

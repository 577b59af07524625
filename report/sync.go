package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// WriteSync writes a sync's report, which is that of [Write] and more.
//
// CSV and JSON Lines have a last field, changes, with the old and new values. After
// the source's rows they have one for each record that the source lacks, with no line, a
// signed amount and the outcome notInFile. A workbook has a sheet for each of the two.
func WriteSync(w io.Writer, format Format, result *bulk.SyncResult) error {
	r := uploadReport(&result.Result)
	var unmatched []bulk.StoredRecord
	if result.NotInFile != nil {
		unmatched = result.NotInFile.Records
	}
	if format != XLSX {
		columns := append(uploadColumns(result.DryRun), changesColumn(result))
		r.Tables = []AnyTable{tableOf("Detalle", columns, slices.Concat(result.Rows, xslices.Map(unmatched, asRow)))}
		return r.Write(w, format)
	}

	r.Title = "Sincronización de comprobantes con Max Pay"
	r.dryRunTitle = "SIMULACIÓN: no se cargó ni se modificó nada en Max Pay"
	r.Summary = func() [][]Value { return append(uploadSummary(&result.Result), notInFileLines(result.NotInFile)...) }
	r.Tables = append(r.Tables,
		tableOf("Cambios", changeColumns(result.DryRun), result.Changes),
		tableOf("Solo en Max Pay", storedColumns, unmatched),
	)
	return r.Write(w, format)
}

// asRow puts a record in the form of a source's row.
func asRow(r bulk.StoredRecord) bulk.Row {
	signed, _ := maxpay.AmountFromDecimal(r.SignedAmount()) // it was an Amount
	return bulk.Row{
		Document: &bulk.Document{
			LegalNumber: r.LegalNumber, ExternalID: r.ExternalID, Type: r.Type, Amount: signed, IssueDate: r.IssueDate, DueDate: r.DueDate,
		},
		Outcome: outcome.NotInFile, ReceivableID: r.ID, Account: &maxpay.Account{ID: r.AccountID},
		Reason: &bulk.Reason{Code: "not-in-file", Text: fmt.Sprintf("it is %s in Max Pay, and no row has it", r.Status)},
	}
}

func changesColumn(result *bulk.SyncResult) Column[bulk.Row] {
	texts := map[*bulk.Document][]string{}
	for _, c := range result.Changes {
		text := fmt.Sprintf("receivable %d: %s %q -> %q", c.ReceivableID, c.Field, c.Old, c.New)
		if !c.Applied && !result.DryRun {
			text += " (not confirmed)"
		}
		texts[c.Document] = append(texts[c.Document], text)
	}
	return Column[bulk.Row]{Name: "changes", Value: func(r bulk.Row) Value { return Text(strings.Join(texts[r.Document], "; ")) }}
}

var changedFieldNames = map[string]string{
	"amount": "Importe", "issueDate": "Emisión", "dueDate": "Vencimiento", "description": "Descripción", "status": "Estado",
}

func changeColumns(dryRun bool) []Column[bulk.Change] {
	applied := func(c bulk.Change) Value {
		switch {
		case c.Applied:
			return Text("Sí")
		case dryRun:
			return Text("No (simulación)")
		}
		return Text("No: vea el detalle").as(attentionStyle)
	}
	return []Column[bulk.Change]{
		{Title: "Línea", Width: 10, Value: func(c bulk.Change) Value { return Integer(int64(c.Document.Line)) }},
		{Title: "Comprobante", Width: 24, Value: func(c bulk.Change) Value { return Text(c.LegalNumber) }},
		{Title: "Dato", Width: 16, Value: func(c bulk.Change) Value { return Text(changedFieldNames[c.Field]) }},
		{Title: "Antes", Width: 36, Value: func(c bulk.Change) Value { return typedValue(c.Field, c.Old) }},
		{Title: "Después", Width: 36, Value: func(c bulk.Change) Value { return typedValue(c.Field, c.New) }},
		{Title: "Confirmado", Width: 20, Value: applied},
		{Title: "ID en Max Pay", Width: 19, Value: func(c bulk.Change) Value { return Integer(c.ReceivableID) }},
	}
}

// typedValue gives a change's text the kind of its field.
func typedValue(field, text string) Value {
	switch field {
	case "amount":
		if amount, err := maxpay.ParseAmount(text); err == nil {
			return Money(amount.Decimal())
		}
	case "issueDate", "dueDate":
		if day, err := maxpay.ParseDate(text); err == nil {
			return Day(day)
		}
	case "status":
		return storedStatus(maxpay.ReceivableStatus(text))
	}
	return Text(text)
}

var storedStatusNames = map[maxpay.ReceivableStatus]string{
	maxpay.ReceivablePending: "Pendiente", maxpay.ReceivableExpired: "Vencido", maxpay.ReceivablePaid: "Pagado",
	maxpay.ReceivableSettled: "Liquidado", maxpay.ReceivableDisabled: "Anulado",
}

func storedStatus(status maxpay.ReceivableStatus) Value {
	return Text(cmp.Or(storedStatusNames[status], string(status)))
}

var storedColumns = []Column[bulk.StoredRecord]{
	{Title: "ID en Max Pay", Width: 19, Value: func(r bulk.StoredRecord) Value { return Integer(r.ID) }},
	{Title: "Comprobante", Width: 24, Value: func(r bulk.StoredRecord) Value { return Text(r.LegalNumber) }},
	{Title: "Tipo", Width: 18, Value: func(r bulk.StoredRecord) Value { return Text(typeName(r.Type)) }},
	{Title: "Estado", Width: 14, Value: func(r bulk.StoredRecord) Value { return storedStatus(r.Status) }},
	{Title: "Emisión", Width: 13, Value: func(r bulk.StoredRecord) Value { return Day(r.IssueDate) }},
	{Title: "Vencimiento", Width: 17, Value: func(r bulk.StoredRecord) Value { return Day(r.DueDate) }},
	{Title: "Importe", Width: 21, Value: func(r bulk.StoredRecord) Value { return Money(r.SignedAmount()) }},
	{Title: "ID externo", Width: 24, Value: func(r bulk.StoredRecord) Value { return Text(r.ExternalID) }},
	{Title: "ID de cuenta", Width: 17, Value: func(r bulk.StoredRecord) Value { return Integer(r.AccountID) }},
}

func notInFileLines(n *bulk.NotInFile) [][]Value {
	if n == nil {
		return [][]Value{NoteLine("No se buscaron los comprobantes que están solo en Max Pay.")}
	}
	words := outcome.Describe(outcome.NotInFile, false)
	total := sumLine("ARS", words.Spanish, "Total", outcome.Sum{Rows: len(n.Records), Amount: n.Total()})
	lines := [][]Value{
		NoteLine(fmt.Sprintf("Comprobantes emitidos del %s al %s que el archivo no trae:", spanishDate(n.From), spanishDate(n.To))),
		append(total, Text(words.SpanishMeaning)),
	}
	if !n.Complete {
		lines = append(lines, NoteLine("El listado de Max Pay no se pudo leer completo: puede haber más."))
	}
	return lines
}

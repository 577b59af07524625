package report

import (
	"cmp"
	"fmt"
	"io"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// WriteCustomers writes a customer list's report, with a line for each source row.
//
// CSV and JSON Lines have these fields, in this order: line, customerCode, taxId,
// businessName, branchExternalCode, email, outcome, reasonCode, reason, fix,
// clientId, receivableAccountId, cvu, alias and dryRun.
func WriteCustomers(w io.Writer, format Format, result *bulk.CustomerResult) error {
	return Report{
		Title: "Alta de clientes en Max Pay", DryRun: result.DryRun, dryRunTitle: nothingUploaded,
		Summary: func() [][]Value { return customersSummary(result) }, SummaryWidths: []int{22, 11, 80},
		Tables: []AnyTable{tableOf("Clientes", customerColumns(result.DryRun), result.Rows)},
	}.Write(w, format)
}

func customerColumns(dryRun bool) []Column[bulk.CustomerRow] {
	type row = bulk.CustomerRow
	return []Column[row]{
		{"line", "Línea", 1, 10, func(r row) Value { return Integer(int64(r.Customer.Line)) }},
		{"customerCode", "Código", 2, 14, func(r row) Value { return Text(r.Customer.Code) }},
		{"taxId", "CUIT", 3, 16, func(r row) Value { return Text(r.Customer.TaxID) }},
		{"businessName", "Razón social", 4, 36, func(r row) Value { return Text(r.Customer.BusinessName) }},
		{"branchExternalCode", "Sucursal del cliente", 8, 24, func(r row) Value { return Text(r.Customer.BranchCode) }},
		{"email", "Correo", 9, 32, func(r row) Value { return Text(r.Customer.Email) }},
		{"outcome", "Resultado", 5, 16, func(r row) Value { return outcomeValue(r.Outcome, dryRun) }},
		{"reasonCode", "Código del motivo", 12, 23, func(r row) Value { return reasonCode(r.Reason) }},
		{"reason", "Motivo", 10, 60, func(r row) Value { return reasonText(r.Reason) }},
		{"fix", "Qué hacer", 11, 60, func(r row) Value { return reasonFix(r.Reason) }},
		{"clientId", "ID en Max Pay", 13, 19, func(r row) Value { return Integer(r.ClientID) }},
		{"receivableAccountId", "ID de cuenta", 14, 17, func(r row) Value { return Integer(orEmpty(r.Account).ID) }},
		{"cvu", "CVU", 6, 28, func(r row) Value { return Text(orEmpty(r.Account).CVU) }},
		{"alias", "Alias", 7, 26, func(r row) Value { return Text(orEmpty(r.Account).Alias) }},
		{Name: "dryRun", Value: func(row) Value { return boolValue(dryRun) }},
	}
}

// customerMeanings has the outcomes that mean something else for a customer than for a document.
var customerMeanings = map[bulk.Outcome]string{
	bulk.Unchanged: "Ya estaba en Max Pay, con su cuenta.",
	bulk.Conflict:  "Su código no se pudo asignar, o choca con otro. Hay que revisarlo.",
	bulk.Unknown:   "Falta la confirmación o el CVU. Repetir la carga no lo duplica.",
}

func customersSummary(result *bulk.CustomerResult) [][]Value {
	counts := "Clientes nuevos: %d. Cuentas nuevas: %d. Códigos agregados a clientes existentes: %d."
	if result.DryRun {
		counts = "Clientes que se crearían: %d. Cuentas que se crearían: %d. Códigos que se agregarían: %d."
	}
	lines := [][]Value{
		NoteLine(fmt.Sprintf(counts, result.NewClients, result.NewAccounts, result.NewCodes)),
		nil,
		HeaderLine("Resultado", "Filas", "Qué significa"),
	}
	rows := result.Summary(1).Counts
	for _, o := range outcome.TotalOrder {
		if rows[o] > 0 {
			meaning := cmp.Or(customerMeanings[o], outcome.Describe(o, result.DryRun).SpanishMeaning)
			lines = append(lines, []Value{outcomeValue(o, result.DryRun), Integer(int64(rows[o])), Text(meaning)})
		}
	}
	return append(lines, []Value{Text("Total").as(totalTextStyle), Integer(int64(len(result.Rows))).as(totalIntegerStyle)})
}

package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// Reconciliation is a run's result, and what its report says besides.
type Reconciliation struct {
	*reconcile.Result
	// Unfinished says that the run stopped early, so that deposits may be missing.
	Unfinished bool
	// Notices are listed in a workbook in place of the result's problems, which they should include.
	Notices []Notice
	// ReviewCode, if set, gives a text that comes back with a deposit's decision. It must not start a formula.
	ReviewCode func(*reconcile.DepositResult) string
}

// Notice is something that a person should read, such as a bad row of a file.
type Notice struct {
	// Source is the name of the file that it is about, if any.
	Source string
	Words  reconcile.Words
}

const (
	depositsSheet  = "Depósitos"
	documentsSheet = "Comprobantes"
	noticesSheet   = "Avisos"
)

// stateOrder puts first what a person has to see.
var stateOrder = []reconcile.State{reconcile.StateNeedsPerson, reconcile.StateCredit, reconcile.StateApplied, reconcile.StateReversed}

// WriteReconciliation writes a line for each deposit, with an empty column for a person's
// decision, which erpfile.ReadDecisions reads. A workbook also has a line for each
// document that is paid or suggested, the certificates and the notices.
//
// CSV and JSON Lines have these fields, in this order: depositId, receivableAccountId, date,
// amount, currencyCode, text, taxId, name, payerTaxId, payerName, state, changed, reasonCode,
// reason, documents, unapplied, decision, then suggestionN, whyN and differenceN for N from
// 1 to 3, reviewCode and dryRun.
func WriteReconciliation(w io.Writer, format Format, run Reconciliation) error {
	deposits := make([]*reconcile.DepositResult, len(run.Deposits))
	for i := range run.Deposits {
		deposits[i] = &run.Deposits[i]
	}
	slices.SortFunc(deposits, func(a, b *reconcile.DepositResult) int {
		return cmp.Or(cmp.Compare(slices.Index(stateOrder, a.State), slices.Index(stateOrder, b.State)), b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID))
	})
	r := Report{
		Title: "Conciliación de cobranzas", DryRun: run.DryRun, dryRunTitle: "SIMULACIÓN: no se aplicó ningún cobro",
		Summary: run.summary, SummaryWidths: []int{44, 12, 20, 20, 11, 30},
		Tables: []AnyTable{
			tableOf(depositsSheet, run.depositColumns(format), deposits),
			tableOf(documentsSheet, documentLineColumns, documentLines(deposits)),
		},
	}
	if len(run.Certificates) > 0 {
		r.Tables = append(r.Tables, tableOf("Retenciones", certificateColumns, run.Certificates))
	}
	if len(run.Notices) > 0 {
		r.Tables = append(r.Tables, tableOf(noticesSheet, noticeColumns, run.Notices))
	}
	return r.Write(w, format)
}

func (run Reconciliation) summary() [][]Value {
	var lines [][]Value
	if run.Unfinished {
		lines = append(lines, []Value{Text("La conciliación no terminó, y pueden faltar depósitos: hay que correrla de nuevo.").as(warningStyle)})
	}
	if len(run.Notices) > 0 {
		lines = append(lines, []Value{Text(fmt.Sprintf("Avisos para leer en la hoja %s: %d.", noticesSheet, len(run.Notices))).as(warningStyle)})
	}
	lines = append(lines, nil, HeaderLine("Estado", "Depósitos", "Importe", "Sin aplicar", "Moneda"))
	return slices.Concat(lines, stateLines(run.Deposits), [][]Value{nil}, reviewInstructions())
}

// stateLines adds up the deposits by currency and state.
func stateLines(deposits []reconcile.DepositResult) [][]Value {
	type key struct {
		currency string
		state    reconcile.State
	}
	type sum struct {
		outcome.Sum
		unapplied decimal.Decimal
	}
	sums := map[key]sum{}
	for _, d := range deposits {
		k := key{d.Currency, d.State}
		s := sums[k]
		s.Add(1, d.Amount.Decimal())
		s.unapplied = s.unapplied.Add(d.Unapplied.Decimal())
		sums[k] = s
	}
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.currency, b.currency), cmp.Compare(slices.Index(stateOrder, a.state), slices.Index(stateOrder, b.state)))
	})
	var lines [][]Value
	for _, k := range keys {
		s := sums[k]
		lines = append(lines, []Value{stateValue(k.state), Integer(int64(s.Rows)), Money(s.Amount), Money(s.unapplied), Text(k.currency)})
	}
	return lines
}

func stateValue(state reconcile.State) Value {
	v := Translated(string(state), capitalized(state.Words().Spanish))
	if state == reconcile.StateNeedsPerson {
		return v.as(attentionStyle)
	}
	return v
}

// documentLine is an amount of a document that deposits pay, or may pay.
type documentLine struct {
	customer   reconcile.Customer
	depositIDs string
	relation   string
	kind, name string
	date       maxpay.Date
	amount     decimal.Decimal
	remark     string
}

var documentLineColumns = []Column[documentLine]{
	{Title: "Cliente", Width: 30, Value: func(l documentLine) Value { return Text(l.customer.Name) }},
	{Title: "Depósitos", Width: 16, Value: func(l documentLine) Value { return Text(l.depositIDs) }},
	{Title: "Relación", Width: 16, Value: func(l documentLine) Value { return Text(l.relation) }},
	{Title: "Tipo", Width: 18, Value: func(l documentLine) Value { return Text(l.kind) }},
	{Title: "Comprobante", Width: 32, Value: func(l documentLine) Value { return Text(l.name) }},
	{Title: "Emisión", Width: 13, Value: func(l documentLine) Value { return Day(l.date) }},
	{Title: "Importe", Width: 18, Value: func(l documentLine) Value { return Money(l.amount) }},
	{Title: "Observación", Width: 28, Value: func(l documentLine) Value { return Text(l.remark) }},
	{Title: "CUIT", Width: 16, Value: func(l documentLine) Value { return Text(l.customer.TaxID) }},
}

// documentLines lists an entry once, though instalments share it, so that what is applied adds up to the money.
func documentLines(deposits []*reconcile.DepositResult) []documentLine {
	var lines []documentLine
	listed := map[[2]int64]bool{}
	for _, d := range deposits {
		for i, suggestion := range d.Suggestions {
			line := documentLine{customer: d.Customer, depositIDs: strconv.FormatInt(d.ID, 10), relation: fmt.Sprintf("Sugerencia %d", i+1)}
			lines = append(lines, xslices.Map(suggestion.Documents, line.of)...)
		}
		for _, entry := range d.Entries {
			if key := [2]int64{entry.AccountID, entry.Number}; !listed[key] {
				listed[key] = true
				lines = append(lines, entryLines(entry)...)
			}
		}
	}
	return lines
}

func (l documentLine) of(d reconcile.DocumentPart) documentLine {
	l.kind, l.name, l.date, l.amount = typeName(d.Type), DocumentName(d), d.IssueDate, d.Amount.Decimal()
	switch {
	case !d.Closes:
		l.remark = "Pago parcial"
	case d.PaidElsewhere:
		l.remark = "Ya figuraba como pagado"
	}
	return l
}

func entryLines(entry reconcile.Entry) []documentLine {
	ids := xslices.Map(entry.Deposits, func(part reconcile.DepositPart) string { return strconv.FormatInt(part.ID, 10) })
	common := documentLine{customer: entry.Customer, depositIDs: strings.Join(ids, ", "), relation: "Aplicado"}
	lines := xslices.Map(entry.Documents, common.of)
	for _, d := range entry.Deductions {
		line := common
		line.kind, line.name, line.date, line.amount = typeName(d.Type), cmp.Or(d.Certificate, d.LegalNumber), d.Date, d.Amount.Decimal().Neg()
		lines = append(lines, line)
	}
	if !entry.Difference.IsZero() {
		line := common
		line.kind, line.amount = "Redondeo", entry.Difference.Decimal()
		lines = append(lines, line)
	}
	return lines
}

var certificateColumns = []Column[reconcile.CertificateResult]{
	{Title: "CUIT", Width: 16, Value: func(c reconcile.CertificateResult) Value { return Text(c.TaxID) }},
	{Title: "Certificado", Width: 22, Value: func(c reconcile.CertificateResult) Value { return Text(c.Number) }},
	{Title: "Fecha", Width: 13, Value: func(c reconcile.CertificateResult) Value { return Day(c.Date) }},
	{Title: "Importe", Width: 18, Value: func(c reconcile.CertificateResult) Value { return amountValue(c.Amount) }},
	{Title: "Estado", Width: 40, Value: func(c reconcile.CertificateResult) Value {
		if c.Used {
			return Text("Registrada")
		}
		return Text("Todavía no explica ningún depósito").as(attentionStyle)
	}},
}

var noticeColumns = []Column[Notice]{
	{Title: "Archivo", Width: 30, Value: func(n Notice) Value { return Text(n.Source).as(wrappedStyle) }},
	{Title: "Aviso", Width: 100, Value: func(n Notice) Value { return sentence(n.Words) }},
}

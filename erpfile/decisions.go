package erpfile

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// Decision is a row of the review sheet whose decision has been filled in.
type Decision struct {
	Line int
	// Choice lacks the documents of a suggestion, which are in Code. Of a bad
	// row it has at most the DepositID.
	Choice reconcile.Choice
	// Suggestion is the number that was chosen, from 1, or nil.
	Suggestion *int
	// Code is what the report wrote in the row's column of that name. A row written by hand has none.
	Code string
	// Bad is set if the row cannot be used.
	Bad *BadRow
}

var (
	decisionDeposit = table.NewField("depositId", "id del deposito")
	decisionText    = table.NewField("decision")
	decisionCode    = table.NewField("reviewCode", "codigo de control")
)

var decisionsLayout = &table.Layout{
	Holds:    "decisions",
	Fields:   []*table.Field{decisionDeposit, decisionText, decisionCode},
	Required: [][]*table.Field{{decisionDeposit}, {decisionText}},
}

var errNoDecisionsSheet = errors.New(`it must have exactly one sheet with one column "ID del depósito" and one "Decisión": ` +
	`give the report's workbook, or its sheet "Depósitos" saved as CSV`)

// Only the texts of these reasons are shown.
var (
	notADepositID = &outcome.Reason{Text: "is not a deposit's id", SpanishText: "no es el ID de un depósito"}
	notADecision  = &outcome.Reason{
		Text:        `is no decision: write a suggestion's number, documents' numbers, "ajuste" or "deshacer"`,
		SpanishText: "no es una decisión: escriba el número de una sugerencia, números de comprobante, «ajuste» o «deshacer»",
	}
	mixedDecision = &outcome.Reason{
		Text:        "has a suggestion's number and something more: choose one suggestion, or write each document's whole number",
		SpanishText: "tiene el número de una sugerencia y algo más: elija una sola sugerencia, o escriba el número completo de cada comprobante",
	}
	mergedDecision = &outcome.Reason{
		Text:        "is merged with the row above: write a decision for each deposit",
		SpanishText: "está combinada con la fila de arriba: escriba una decisión para cada depósito",
	}
	otherDecision = &outcome.Reason{
		Text:        "decides the same deposit as line %d: keep one of the two",
		SpanishText: "decide el mismo depósito que la línea %d: deje una de las dos",
	}
)

// ReadDecisions reads the review sheet of a reconciliation's report, from any format that
// [Read] takes. Its rows may be in any order, and hidden ones count. Those with no decision are left out.
//
// A decision is a suggestion's number or a list of documents, with "ajuste" to accept a shortfall
// and "deshacer" to take back what the deposit paid. Either word may also stand alone.
func ReadDecisions(r io.Reader) ([]Decision, error) {
	t, err := table.Open(r, decisionsLayout, table.Options{})
	if err != nil {
		// The sheet is our own, so there are no options to advise.
		if strings.Contains(err.Error(), string(option.Columns)) || strings.Contains(err.Error(), string(option.Sheet)) {
			return nil, errNoDecisionsSheet
		}
		return nil, err
	}
	defer t.Close()
	if err := t.Survey(func(table.Row) bool { return true }); err != nil {
		return nil, err
	}
	var decisions []Decision
	err = t.Each(func(row table.Row) {
		// A flawed row's decision may have moved to another column.
		if row.WithMergedCells().Text(decisionText) != "" || row.Flaw != nil {
			decisions = append(decisions, readDecision(&rowReader{Row: row, header: t.Header}))
		}
	})
	if err != nil {
		return nil, err
	}
	rejectRepeats(decisions)
	return decisions, nil
}

func readDecision(r *rowReader) Decision {
	const longestID = 18
	d, problem := parseDecision(r.Text(decisionText))
	if _, merged := r.MergedAbove(decisionText); merged {
		problem = mergedDecision
	}
	r.report(decisionText, problem)
	id, isID := table.WholeNumber(r.Text(decisionDeposit), longestID)
	if !isID || id == 0 {
		r.report(decisionDeposit, notADepositID)
	}

	d.Line, d.Code = r.Line, r.Text(decisionCode)
	if isID && r.Flaw == nil {
		d.Choice.DepositID = int64(id)
	}
	d.reject(newBadRow(r.Line, r.rejection()))
	return d
}

// reject keeps the first thing that was found wrong. It does nothing for nil.
func (d *Decision) reject(bad *BadRow) {
	if bad != nil {
		*d = Decision{Line: d.Line, Choice: reconcile.Choice{DepositID: d.Choice.DepositID}, Bad: cmp.Or(d.Bad, bad)}
	}
}

var (
	withoutQuotes = strings.NewReplacer("«", " ", "»", " ", `"`, " ", "“", " ", "”", " ")
	undoWord      = regexp.MustCompile(`(?i)(^|[\s,;+])(deshacer|undo)([\s,;+:.]|$)`)
	adjustWord    = regexp.MustCompile(`(?i)(^|[\s,;+])(con +)?(ajuste|ajustar|adjust|adjustment)([\s,;+:.]|$)`)
	negation      = regexp.MustCompile(`(?i)(^|\s)(no|sin) +(deshacer|ajust)`)
	// A space separates documents only after a whole number, since "Factura A 0001 00000101" is one.
	wholeNumberEnd    = regexp.MustCompile(`(\d-\d+)\s+`)
	documentSeparator = regexp.MustCompile(`(?i)[,;+\n]|(^|\s)y(\s|$)`)
	suggestionNumber  = regexp.MustCompile(`(?i)^(?:sugerencia *)?(\d)$`)
)

func parseDecision(text string) (Decision, *outcome.Reason) {
	switch {
	case table.IsSpreadsheetError(text):
		return Decision{}, noValue
	case table.IsScientific(text):
		return Decision{}, lostDigits
	case negation.MatchString(text):
		return Decision{}, notADecision
	}
	var d Decision
	text = withoutQuotes.Replace(table.WithoutZeroDecimals(text))
	d.Choice.Undo, d.Choice.AcceptShortfall = undoWord.MatchString(text), adjustWord.MatchString(text)
	text = undoWord.ReplaceAllString(text, ",")
	text = adjustWord.ReplaceAllString(text, ",")
	text = wholeNumberEnd.ReplaceAllString(text, "$1,")
	for _, name := range documentSeparator.Split(text, -1) {
		name = strings.TrimSpace(name)
		if name != "" {
			d.Choice.Documents = append(d.Choice.Documents, name)
		}
	}

	names := d.Choice.Documents
	switch {
	case len(names) == 0 && d.Choice.Undo == d.Choice.AcceptShortfall:
		return d, notADecision
	case !slices.ContainsFunc(names, suggestionNumber.MatchString):
		return d, nil
	case len(names) > 1:
		return d, mixedDecision
	}
	number, _ := strconv.Atoi(table.OnlyDigits(names[0])) // It is one digit.
	d.Suggestion, d.Choice.Documents = &number, nil
	return d, nil
}

// rejectRepeats uses no row of a deposit that has several decisions, so that their order does not matter.
func rejectRepeats(decisions []Decision) {
	linesByDeposit := map[int64][]int{}
	for _, d := range decisions {
		linesByDeposit[d.Choice.DepositID] = append(linesByDeposit[d.Choice.DepositID], d.Line)
	}
	for i := range decisions {
		d := &decisions[i]
		lines := linesByDeposit[d.Choice.DepositID]
		if other := slices.IndexFunc(lines, func(line int) bool { return line != d.Line }); other >= 0 {
			d.reject(newBadRow(d.Line, atLine(*outcome.Fill(otherDecision, lines[other]), d.Line)))
		}
	}
}

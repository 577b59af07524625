package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// decisions is a returned sheet, as choices for a run.
type decisions struct {
	choices []reconcile.Choice
	// lineOf has, by deposit, the line of each good row among the choices.
	lineOf   map[int64]int
	badRows  []erpfile.BadRow
	outdated []erpfile.BadRow
}

var (
	foreignCode = reconcile.Words{
		English: "its control code is not this deposit's: the row was altered, or the sheet is of another company or server",
		Spanish: "su código de control no es el de ese depósito: se alteró la fila, o la planilla es de otra empresa u otro ambiente",
	}
	suggestionWithoutCode = reconcile.Words{
		English: "a suggestion's number needs the row's control code: put that column back, or write the documents' numbers",
		Spanish: "el número de una sugerencia necesita el código de control de la fila: reponga esa columna, o escriba los números de comprobante",
	}
	noSuchSuggestion = reconcile.Words{
		English: "the row has no suggestion with that number: choose one that it has, or write a document's whole number",
		Spanish: "la fila no tiene una sugerencia con ese número: elija una de las que tiene, o escriba el número completo del comprobante",
	}
	nothingToUndo = reconcile.Words{
		English: "the deposit has not been applied, so there is nothing to undo: write the documents that it pays, or the next run is free to apply it",
		Spanish: "el depósito no llegó a aplicarse, y no hay nada que deshacer: escriba los comprobantes que paga, o la próxima corrida podrá aplicarlo",
	}
	undoneSince = reconcile.Words{
		English: "passed over, since the deposit was undone after this sheet was written: to change it again, use a newer report",
		Spanish: "se omitió, porque el depósito se deshizo después de generar esta planilla: para volver a cambiarlo, use una más nueva",
	}
)

func onLine(line int, why reconcile.Words) erpfile.BadRow {
	return erpfile.BadRow{Line: line, Why: reconcile.Words{
		English: fmt.Sprintf("line %d: %s", line, why.English), Spanish: fmt.Sprintf("línea %d: %s", line, why.Spanish),
	}}
}

func resolveDecisions(rows []erpfile.Decision, client *maxpay.Client, history *bookHistory) *decisions {
	ds := &decisions{lineOf: map[int64]int{}}
	for _, row := range rows {
		choice, code, bad := resolveDecision(row, client)
		// A dry run's sheet shows deposits as applied that are not.
		if bad == nil && onlyUndoes(choice) && !history.everApplied[choice.DepositID] {
			bad = new(onLine(row.Line, nothingToUndo))
		}
		switch {
		case bad != nil:
			ds.badRows = append(ds.badRows, *bad)
			// An empty choice is refused, which keeps the rules off a deposit that a person meant to decide.
			ds.choices = append(ds.choices, reconcile.Choice{DepositID: row.Choice.DepositID})
		case code != nil && history.supersedes(choice, code.cursor):
			ds.outdated = append(ds.outdated, onLine(row.Line, undoneSince))
		default:
			ds.choices = append(ds.choices, choice)
			ds.lineOf[choice.DepositID] = row.Line
		}
	}
	// The sheet's order must not matter, and an undoing may free the invoice that another row names.
	slices.SortFunc(ds.choices, func(a, b reconcile.Choice) int {
		return cmp.Or(cmp.Compare(turnOf(a), turnOf(b)), cmp.Compare(a.DepositID, b.DepositID))
	})
	return ds
}

// resolveDecision gives a suggestion the documents that its row had. The code is nil for a row that has none.
func resolveDecision(row erpfile.Decision, client *maxpay.Client) (reconcile.Choice, *reviewCode, *erpfile.BadRow) {
	choice := row.Choice
	switch {
	case row.Bad != nil:
		return choice, nil, row.Bad
	case row.Code == "" && row.Suggestion != nil:
		return choice, nil, new(onLine(row.Line, suggestionWithoutCode))
	case row.Code == "":
		return choice, nil, nil
	}
	code, ok := parseReviewCode(row.Code, client, choice.DepositID)
	if !ok {
		return choice, nil, new(onLine(row.Line, foreignCode))
	}
	choice.SeenCursor = &code.cursor
	if row.Suggestion != nil {
		number := *row.Suggestion
		if number < 1 || number > len(code.suggestions) {
			return choice, nil, new(onLine(row.Line, noSuchSuggestion))
		}
		choice.DocumentIDs = code.suggestions[number-1]
	}
	return choice, &code, nil
}

func turnOf(c reconcile.Choice) int {
	const undoing, replacing, applying = 1, 2, 3
	switch {
	case onlyUndoes(c):
		return undoing
	case c.Undo:
		return replacing
	}
	return applying
}

func onlyUndoes(c reconcile.Choice) bool { return c.Undo && len(c.Documents)+len(c.DocumentIDs) == 0 }

// takeRefusals turns the run's refusals of choices into bad rows, and returns its other problems.
func (ds *decisions) takeRefusals(problems []reconcile.Problem) (others []reconcile.Problem) {
	for _, problem := range problems {
		if problem.Kind != reconcile.ProblemChoice {
			others = append(others, problem)
		} else if line, wasGood := ds.lineOf[problem.DepositID]; wasGood {
			ds.badRows = append(ds.badRows, onLine(line, problem.Words))
		}
	}
	slices.SortStableFunc(ds.badRows, func(a, b erpfile.BadRow) int { return cmp.Compare(a.Line, b.Line) })
	return others
}

// bookHistory is what the review sheet needs to know of the books.
type bookHistory struct {
	// cursor is that of the last entry.
	cursor int64
	// everApplied has the deposits that any entry names.
	everApplied map[int64]bool
	// undoings has, by deposit, the decisions that a person has taken back.
	undoings map[int64][]undoing
}

type undoing struct {
	// decided and undone are the cursors of the entry and of the one that took it back.
	decided, undone int64
	wasByPerson     bool
}

func readHistory(ctx context.Context, reconciler *reconcile.Reconciler) (*bookHistory, error) {
	const pageSize = 5000
	type entryID struct{ account, number int64 }
	history := &bookHistory{everApplied: map[int64]bool{}, undoings: map[int64][]undoing{}}
	decided := map[entryID]undoing{}
	for {
		entries, err := reconciler.Entries(ctx, history.cursor, pageSize)
		if err != nil || len(entries) == 0 {
			return history, err
		}
		for _, entry := range entries {
			history.cursor = entry.Cursor
			for _, deposit := range entry.Deposits {
				history.everApplied[deposit.ID] = true
			}
			if entry.Rule != reconcile.RuleUndone {
				byPerson := entry.Rule == reconcile.RulePerson || entry.Rule == reconcile.RuleAdjustment
				decided[entryID{entry.AccountID, entry.Number}] = undoing{decided: entry.Cursor, wasByPerson: byPerson}
				continue
			}
			u := decided[entryID{entry.AccountID, entry.Undoes}]
			u.undone = entry.Cursor
			for _, deposit := range entry.Deposits {
				history.undoings[deposit.ID] = append(history.undoings[deposit.ID], u)
			}
		}
	}
}

// supersedes reports whether a sheet that was written at a cursor is too old for a choice. Returned
// again, it would undo what was decided after its own undoing, or redo what a person has since undone.
func (h *bookHistory) supersedes(choice reconcile.Choice, cursor int64) bool {
	return slices.ContainsFunc(h.undoings[choice.DepositID], func(u undoing) bool {
		return u.undone > cursor && (choice.Undo || u.wasByPerson && u.decided > cursor)
	})
}

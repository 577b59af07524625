package erpfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

func readDecisions(t *testing.T, rows string) []erpfile.Decision {
	t.Helper()
	decisions, err := erpfile.ReadDecisions(strings.NewReader("ID del depósito;Decisión;Código de control\n" + rows + "\n"))
	require.NoError(t, err)
	return decisions
}

func TestWaysToWriteADecision(t *testing.T) {
	for _, tt := range []struct {
		cell       string
		suggestion *int
		want       reconcile.Choice
	}{
		{cell: "2", suggestion: new(2)},
		{cell: "2,00", suggestion: new(2)},
		{cell: "Sugerencia 3", suggestion: new(3)},
		{cell: "1 con AJUSTE", suggestion: new(1), want: reconcile.Choice{AcceptShortfall: true}},
		{cell: "ajuste", want: reconcile.Choice{AcceptShortfall: true}},
		{cell: " Deshacer. ", want: reconcile.Choice{Undo: true}},
		{cell: "«deshacer»", want: reconcile.Choice{Undo: true}},
		{cell: "undo 101 adjust", want: reconcile.Choice{Undo: true, AcceptShortfall: true, Documents: []string{"101"}}},
		{cell: "101,110", want: reconcile.Choice{Documents: []string{"101", "110"}}},
		{cell: "101; 102 y 103 + 104", want: reconcile.Choice{Documents: []string{"101", "102", "103", "104"}}},
		{cell: "FA-0001-00000101 NC A 1-7\nFactura B 0001 00000005", want: reconcile.Choice{Documents: []string{"FA-0001-00000101", "NC A 1-7", "Factura B 0001 00000005"}}},
		{cell: "AJUSTE-44", want: reconcile.Choice{Documents: []string{"AJUSTE-44"}}},
	} {
		tt.want.DepositID = 50001
		want := erpfile.Decision{Line: 2, Choice: tt.want, Suggestion: tt.suggestion, Code: "R1"}
		assert.Equal(t, []erpfile.Decision{want}, readDecisions(t, `50001;"`+tt.cell+`";R1`), tt.cell)
	}
}

func TestBadDecisionIsReportedByLineAndLosesNoOther(t *testing.T) {
	for row, want := range map[string]string{
		"7;1, 2;":            `line 3, column "Decisión": "1, 2" has a suggestion's number and something more`,
		"7;1, FA-1-101;":     "has a suggestion's number and something more",
		"7;deshacer ajuste;": "is no decision",
		"7;,;":               "is no decision",
		"7;101 sin ajuste;":  "is no decision",
		"7;no deshacer;":     "is no decision",
		"7;#N/A;":            "is a formula's error",
		"7;1,00001E+11;":     "has lost digits",
		";1;":                `line 3, column "ID del depósito": is not a deposit's id`,
		"7,1E+11;1;":         "is not a deposit's id",
		"7;101;102;R1":       "line 3 has more cells than the header",
	} {
		decisions := readDecisions(t, "6;;\n"+row+"\n8;101;")
		require.Len(t, decisions, 2, row)
		require.NotNil(t, decisions[0].Bad, row)
		assert.Contains(t, decisions[0].Bad.Why.English, want)
		assert.Equal(t, reconcile.Choice{DepositID: decisions[0].Choice.DepositID}, decisions[0].Choice, row)
		assert.Equal(t, erpfile.Decision{Line: 4, Choice: reconcile.Choice{DepositID: 8, Documents: []string{"101"}}}, decisions[1])
	}
}

func TestTwoDecisionsForOneDepositAreBothBad(t *testing.T) {
	decisions := readDecisions(t, "7;101;\n7;;\n7;102;")
	require.Len(t, decisions, 2)
	assert.Contains(t, decisions[0].Bad.Why.English, "line 2 decides the same deposit as line 4")
	assert.Contains(t, decisions[1].Bad.Why.English, "line 4 decides the same deposit as line 2")
}

func TestMergedDecisionIsNotCopiedDown(t *testing.T) {
	book := excelize.NewFile()
	for cell, value := range map[string]string{"A1": "ID del depósito", "B1": "Decisión", "A2": "7", "B2": "deshacer", "A3": "8"} {
		require.NoError(t, book.SetCellStr("Sheet1", cell, value))
	}
	require.NoError(t, book.MergeCell("Sheet1", "B2", "B3"))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	decisions, err := erpfile.ReadDecisions(content)
	require.NoError(t, err)
	require.Len(t, decisions, 2)
	assert.True(t, decisions[0].Choice.Undo)
	assert.Contains(t, decisions[1].Bad.Why.English, "is merged with the row above")
}

func TestFileThatIsNoReviewSheetIsRefused(t *testing.T) {
	for _, content := range []string{"Conciliación de cobranzas\n\nEstado;Depósitos\nAplicado;3\n", "ID del depósito;Nota\n7;1\n"} {
		_, err := erpfile.ReadDecisions(strings.NewReader(content))
		assert.ErrorContains(t, err, `its sheet "Depósitos" saved as CSV`)
	}
}

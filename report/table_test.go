package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/report"
)

// streamed has the ids from 1 to n, without saying how many, and then the failure, if there is one.
func streamed(n int64, failure error) report.Report {
	read := 0
	ids := report.Table[int64]{
		Sheet:   "Ids",
		Columns: []report.Column[int64]{{Name: "id", Title: "ID", Width: 10, Value: report.Integer}},
		Rows: func(yield func(int64, error) bool) {
			for id := range n {
				read++
				if !yield(id+1, nil) {
					return
				}
			}
			if failure != nil {
				yield(0, failure)
			}
		},
	}
	names := report.Table[string]{
		Sheet:   "Nombres",
		Columns: []report.Column[string]{{Name: "name", Title: "Nombre", Width: 10, Value: report.Text}},
		Rows:    func(yield func(string, error) bool) { yield("Sur", nil) },
	}
	return report.Report{
		Title: "Listado", SummaryWidths: []int{20}, Tables: []report.AnyTable{ids, names},
		Summary: func() [][]report.Value { return [][]report.Value{{report.Text(fmt.Sprint("Filas: ", read))}} },
	}
}

func TestStreamedTablesFillAWorkbook(t *testing.T) {
	report.SetSheetRows(t, 3)
	var b bytes.Buffer
	require.NoError(t, streamed(3, nil).Write(&b, report.XLSX))
	f := open(t, &b)
	require.Equal(t, []string{"Resumen", "Ids", "Ids 2", "Nombres"}, f.GetSheetList())
	for sheet, want := range map[string][][]string{
		"Resumen": {{"Listado"}, {"Filas: 3"}}, "Ids": {{"ID"}, {"1"}, {"2"}}, "Ids 2": {{"ID"}, {"3"}}, "Nombres": {{"Nombre"}, {"Sur"}},
	} {
		assert.Equal(t, want, rowsOf(t, f, sheet), sheet)
	}
	size, err := f.GetSheetDimension("Ids")
	require.NoError(t, err)
	assert.Empty(t, size, "a wrong size would hide rows from some readers")
}

func TestRowsThatFailLeaveWholeLinesAndNoWorkbook(t *testing.T) {
	failure := errors.New("the list broke off")
	for format, want := range map[report.Format]string{report.CSV: "id\n1\n2\n", report.JSONL: "{\"id\":1}\n{\"id\":2}\n", report.XLSX: ""} {
		var b bytes.Buffer
		assert.ErrorIs(t, streamed(2, failure).Write(&b, format), failure)
		assert.Equal(t, want, b.String())
	}
}

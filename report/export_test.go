package report

import "testing"

// SetSheetRows makes sheets hold n rows until the test ends.
func SetSheetRows(t *testing.T, n int) {
	old := sheetRows
	sheetRows = n
	t.Cleanup(func() { sheetRows = old })
}

package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/xuri/excelize/v2"
)

// benchFiles uploads to a server with no latency or limit, so that the time is our own and the fake's.
func benchFiles(w *workshop) {
	w.binary()
	header("File", "Rows", "`check`", "`upload`, new", "`upload`, again, with a CSV report", "Only splitting it into cells")
	for _, format := range []struct {
		name  string
		write func([]invoice) string
		peer  string
		split func(path string) int
	}{{"CSV", w.csv, "encoding/csv", splitCSV}, {"xlsx", w.xlsx, "excelize", splitXLSX}} {
		for _, n := range []int{50_000, 500_000} {
			invoices := newInvoices(n)
			file := format.write(invoices)
			checked := w.maxpay(nil, "check", file)

			s := newServer()
			first := w.maxpay(s.Server, "upload", "--json", file)
			again := w.maxpay(s.Server, "upload", "--json", "--report", filepath.Join(w.dir, "report.csv"), file)
			expect("created", first.Created, n)
			expect("unchanged", again.Unchanged, n)
			s.holds(invoices)
			s.Close()

			split := timed(func() { expect("rows", format.split(file), n+1) })
			row("%s | %d | %s | %s | %s | %s, %s", format.name, n, checked, first, again, round(split), format.peer)
		}
	}
}

// benchFixedWidth compares processor time, which other work on the machine disturbs least.
func benchFixedWidth(w *workshop) {
	const rows, runs = 500_000, 3
	invoices := newInvoices(rows)
	fixed, delimited := w.fixedWidth(invoices), w.csv(invoices)
	var fixedTimes, csvTimes []time.Duration
	for range runs {
		fixedTimes = append(fixedTimes, w.maxpay(nil, "check", fixed).cpu)
		csvTimes = append(csvTimes, w.maxpay(nil, "check", delimited).cpu)
	}
	header("`check`, least CPU time of 3 runs", "Fixed width", "The same rows as CSV")
	row("%d rows | %s | %s", rows, round(slices.Min(fixedTimes)), round(slices.Min(csvTimes)))
}

func (r run) String() string { return fmt.Sprintf("%s, %d MB", round(r.took), r.peakMB) }

func splitCSV(path string) int {
	f := must(os.Open(path))
	defer f.Close()
	reader := csv.NewReader(f)
	reader.Comma = ';'
	return len(must(reader.ReadAll()))
}

func splitXLSX(path string) int {
	book := must(excelize.OpenFile(path))
	defer book.Close()
	return len(must(book.GetRows("Sheet1", excelize.Options{RawCellValue: true})))
}

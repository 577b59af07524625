package main

import (
	"path/filepath"
	"time"
)

// benchExport counts the pages of 200 that hold the rows as the useful requests.
func benchExport(w *workshop) {
	const limit, pageSize = 100, 200
	w.binary()
	header("`maxpay export receivables`, on 500 accounts", "Rows", "Time", "Of the limit", "Requests", "Peak memory")
	for _, format := range []string{"csv", "xlsx"} {
		for _, rows := range []int{10_000, 100_000} {
			s := newServer(standardNetwork(limit)...)
			s.seed(rows, 365*24*time.Hour)
			r := w.maxpay(s.Server, "export", "receivables", "--json", "--report", filepath.Join(w.dir, "export."+format))
			expect("rows", r.Rows, rows)
			share := 100 * float64(rows/pageSize) / r.took.Seconds() / limit
			row("%s | %d | %s | %.0f%% | %d | %d MB", format, rows, round(r.took), share, s.Stats().Requests, r.peakMB)
			s.Close()
		}
	}
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/maxpaygo/maxpay-go/report"
)

// scaleGroups are jobs that share an input. Each group runs at a small size, the usual one, and ten times that.
var scaleGroups = []struct {
	// unit says what the size counts.
	unit         string
	small, usual int
	run          func(m *meter, size int)
}{
	{"Invoices, 20 to an account", 100, 10_000, scaleInvoices},
	{"Customers", 10, 500, scaleCustomers},
	{"Invoices, 20 to an account, and a deposit for each fifth", 100, 10_000, scaleCollections},
	{"Invoices on one account, and a deposit for each fifth", 20, 500, scaleOneAccount},
	{"Payments; the server holds ten times as many and ignores the filter", 20, 2000, scalePayments},
	{"Entries in a PostgreSQL journal", 20, 2000, scaleJournal},
	{"Calls", 10, 1000, scaleCalls},
}

// benchScale runs against servers with no latency or limit, and prints a table for each group.
func benchScale(w *workshop) {
	w.binary()
	for _, group := range scaleGroups {
		m := &meter{workshop: w, cells: map[string][]string{}}
		columns := []string{group.unit}
		for _, size := range []int{group.small, group.usual, 10 * group.usual} {
			columns = append(columns, fmt.Sprint(size))
			group.run(m, size)
		}
		if len(m.jobs) == 0 {
			continue
		}
		header(columns...)
		for _, job := range m.jobs {
			row("%s | %s", job, strings.Join(m.cells[job], " | "))
		}
		fmt.Println()
	}
}

// meter measures the jobs of a group, and keeps a cell for each job and size.
type meter struct {
	*workshop
	jobs  []string
	cells map[string][]string
}

func (m *meter) add(job, cell string) {
	if m.cells[job] == nil {
		m.jobs = append(m.jobs, job)
	}
	m.cells[job] = append(m.cells[job], cell)
}

func (m *meter) command(job string, s server, args ...string) run {
	before := s.Stats().Requests
	r := m.maxpay(s.Server, append(args, "--json")...)
	m.add(job, fmt.Sprintf("%s (CPU %s), %d requests, %d MB", round(r.took), round(r.cpu), s.Stats().Requests-before, r.peakMB))
	return r
}

// call's time includes the fake's, which runs in this process.
func (m *meter) call(job string, s server, work func(context.Context)) {
	runtime.GC()
	before := s.Stats().Requests
	took := timed(func() { work(context.Background()) })
	m.add(job, fmt.Sprintf("%s, %d requests", round(took), s.Stats().Requests-before))
}

// local is call for work that needs no server.
func (m *meter) local(job string, work func()) {
	runtime.GC()
	m.add(job, round(timed(work)).String())
}

// read measures a reader, which returns the number of rows that it found.
func (m *meter) read(job, file string, rows int, read func(io.Reader) int) {
	content := must(os.ReadFile(file))
	m.local(job, func() { expect("rows read", read(bytes.NewReader(content)), rows) })
}

// report measures a writer of at least so many rows.
func (m *meter) report(job string, rows int, write func(io.Writer, report.Format) error) {
	var text, book bytes.Buffer
	m.local(job+", CSV", func() { check(write(&text, report.CSV)) })
	m.local(job+", xlsx", func() { check(write(&book, report.XLSX)) })
	expect("a line for each row", strings.Count(text.String(), "\n") > rows, true)
	expect("a workbook", strings.HasPrefix(book.String(), "PK"), true)
}

func (m *meter) export(kind string, s server, rows int) {
	for _, format := range []string{"csv", "xlsx"} {
		r := m.command("`export "+kind+"`, "+format, s, "export", kind, "--report", m.path("export."+format))
		expect("rows exported", r.Rows, rows)
	}
}

package main

import (
	"fmt"
	"strings"
	"time"
)

func benchSync(w *workshop) {
	invoices := newInvoices(10_000)
	file, checkLedger := w.changedCSV(invoices, 100)

	s := newServer(standardNetwork(100)...)
	defer s.Close()
	w.maxpay(s.Server, "upload", "--json", w.csv(invoices))

	header("`maxpay sync` of 10,000 invoices on 500 accounts", "Requests", "Time")
	for _, name := range []string{"100 changes", "again"} {
		s.Advance(time.Minute) // which fills the rate limit's burst
		before := s.Stats().Requests
		r := w.maxpay(s.Server, "sync", "--json", file)
		checkLedger(s)
		row("%s | %d | %s", name, s.Stats().Requests-before, round(r.took))
	}
}

// changedCSV changes the first invoices: a third each is annulled, paid, or given a due date.
// checkLedger is for a server that the file has been synced to.
func (w *workshop) changedCSV(invoices []invoice, changes int) (file string, checkLedger func(server)) {
	dueDate := time.Now().AddDate(0, 0, 30).Format(time.DateOnly)
	statuses := map[string]string{}
	var changed strings.Builder
	fmt.Fprintf(&changed, "%s;Estado;Vencimiento\n", strings.Join(arcaColumns, ";"))
	for n, i := range invoices {
		cells, status := ";;", "PENDING"
		if n < changes {
			cells = []string{";Anulada;", ";Pagada;", ";;" + dueDate}[n%3]
			status = []string{"DISABLED", "PAID", "PENDING" + dueDate}[n%3]
		}
		statuses[i.legalNumber()] = status
		fmt.Fprintln(&changed, i.arcaLine()+cells)
	}
	return w.write("changed.csv", changed.String()), func(s server) {
		s.holds(invoices)
		for _, stored := range s.Receivables() {
			expect("status and due date", stored.Status+stored.DueDate, statuses[stored.LegalNumber])
		}
	}
}

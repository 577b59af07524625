package main

import (
	"fmt"
	"strings"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func benchCustomers(w *workshop) {
	w.binary()
	header("`maxpay customers`", "New", "Requests", "Again", "Requests")
	for _, n := range []int{100, 5000} {
		file := w.customerList(n)
		fake := maxpaytest.New(standardNetwork(100, maxpaytest.WithoutRequestLog())...)
		check(fake.Listen())
		first := w.maxpay(fake, "customers", "--json", file)
		firstRequests := fake.Stats().Requests
		again := w.maxpay(fake, "customers", "--json", file)
		expect("created", first.Created, n)
		expect("unchanged", again.Unchanged, n)
		expect("clients stored", len(fake.Clients()), n)
		expect("accounts stored", len(fake.Accounts()), n)
		row("%d customers | %s | %d | %s | %d", n, round(first.took), firstRequests, round(again.took), fake.Stats().Requests-firstRequests)
		fake.Close()
	}
}

func (w *workshop) customerList(n int) (file string) {
	var list strings.Builder
	list.WriteString("Código;CUIT;Razón social\n")
	for i := range n {
		fmt.Fprintf(&list, "%06d;%s;Cliente %d\n", i+1, taxID(i), i)
	}
	return w.write("customers.csv", list.String())
}

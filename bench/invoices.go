package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const accountCount = 500

type invoice struct {
	number, buyer int
	cents         maxpaytest.Cents
}

func (i invoice) legalNumber() string { return fmt.Sprintf("FA-0004-%08d", i.number) }

func newInvoices(n int) []invoice {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	invoices := make([]invoice, n)
	for i := range invoices {
		invoices[i] = invoice{i + 1, random.IntN(accountCount), maxpaytest.Cents(1 + random.Int64N(500_000_00))}
	}
	return invoices
}

// taxID has a right check digit, which the file reader demands.
func taxID(buyer int) string {
	digits, sum := strconv.Itoa(30_7000_0000+buyer), 0
	for i, weight := range []int{5, 4, 3, 2, 7, 6, 5, 4, 3, 2} {
		sum += int(digits[i]-'0') * weight
	}
	return digits + string("09987654321"[sum%11])
}

// server is a listening fake that has an account for each buyer.
type server struct {
	*maxpaytest.Server
	accounts []int64
}

func newServer(opts ...maxpaytest.Option) server { return newServerOf(accountCount, opts...) }

func newServerOf(buyers int, opts ...maxpaytest.Option) server {
	s := server{Server: maxpaytest.New(append(opts, maxpaytest.WithoutRequestLog())...)}
	for buyer := range buyers {
		client := s.SeedClient(maxpaytest.Client{BusinessName: fmt.Sprint("Cliente ", buyer), TaxID: taxID(buyer)})
		s.accounts = append(s.accounts, s.SeedAccount(maxpaytest.Account{ClientID: client.ID}).ID)
	}
	check(s.Listen())
	return s
}

// standardNetwork is our assumption, not a measure of the real service.
func standardNetwork(perSecond int, more ...maxpaytest.Option) []maxpaytest.Option {
	return append(more, maxpaytest.WithLatency(40*time.Millisecond), maxpaytest.WithRateLimit(float64(perSecond), perSecond), maxpaytest.WithBatchSpeed(2000))
}

// seed stores n older receivables, spread evenly over the accounts and over span.
func (s server) seed(n int, span time.Duration) {
	start := s.Now().Add(-span)
	for i := range n {
		s.SeedReceivable(maxpaytest.Receivable{
			AccountID: s.accounts[i%len(s.accounts)], Amount: 1000_00, LegalNumber: fmt.Sprintf("FA-0009-%08d", i+1),
			CreationDate: start.Add(span / time.Duration(n) * time.Duration(i)),
		})
	}
}

// holds checks the fake's own ledger: each invoice once, with its amount.
func (s server) holds(invoices []invoice) {
	stored := s.Receivables()
	expect("receivables stored", len(stored), len(invoices))
	amounts := make(map[string]maxpaytest.Cents, len(stored))
	for _, r := range stored {
		amounts[r.LegalNumber] = r.Amount
	}
	for _, i := range invoices {
		expect("amount", amounts[i.legalNumber()], i.cents)
	}
}

// arcaColumns is ARCA's 28-column layout, the widest that users upload.
var arcaColumns = strings.Split("Fecha de Emisión;Tipo de Comprobante;Punto de Venta;Número Desde;Número Hasta;Cód. Autorización;"+
	"Tipo Doc. Receptor;Nro. Doc. Receptor;Denominación Receptor;Tipo Cambio;Moneda;Imp. Neto Gravado IVA 0%;IVA 2,5%;Imp. Neto Gravado IVA 2,5%;"+
	"IVA 5%;Imp. Neto Gravado IVA 5%;IVA 10,5%;Imp. Neto Gravado IVA 10,5%;IVA 21%;Imp. Neto Gravado IVA 21%;IVA 27%;Imp. Neto Gravado IVA 27%;"+
	"Imp. Neto Gravado Total;Imp. Neto No Gravado;Imp. Op. Exentas;Otros Tributos;Total IVA;Imp. Total", ";")

func (i invoice) arcaLine() string {
	money := func(c maxpaytest.Cents) string { return strings.Replace(c.String(), ".", ",", 1) }
	net := i.cents * 100 / 121
	return fmt.Sprintf("%s;1;4;%d;%[2]d;%d;80;%s;ALMACÉN NÚMERO %d SRL;1,00;$;;;;;;;;%s;%s;;;%[7]s;0,00;0,00;0,00;%[6]s;%[8]s",
		time.Now().Format(time.DateOnly), i.number, 76190000000000+int64(i.number), taxID(i.buyer), i.buyer, money(i.cents-net), money(net), money(i.cents))
}

func (w *workshop) csv(invoices []invoice) string {
	f := must(os.CreateTemp(w.dir, "*.csv"))
	defer f.Close()
	out := bufio.NewWriter(f)
	fmt.Fprintln(out, `"`+strings.Join(arcaColumns, `";"`)+`"`)
	for _, i := range invoices {
		fmt.Fprintln(out, i.arcaLine())
	}
	check(out.Flush())
	return f.Name()
}

// fixedWidth writes ARCA's Libro IVA Digital, in Latin-1 as ARCA asks.
func (w *workshop) fixedWidth(invoices []invoice) string {
	f := must(os.CreateTemp(w.dir, "*.txt"))
	defer f.Close()
	out := bufio.NewWriter(f)
	today := time.Now().Format("20060102")
	for _, i := range invoices {
		name := fmt.Sprintf("ALMAC\xc9N N\xdaMERO %d SRL", i.buyer)
		fmt.Fprintf(out, "%s00100004%020d%020d80%020s%-30s%015d%0105dPES000100000010%015d00000000\r\n",
			today, i.number, i.number, taxID(i.buyer), name, int64(i.cents), 0, 0)
	}
	check(out.Flush())
	return f.Name()
}

// xlsx stores amounts as numbers, as a spreadsheet does.
func (w *workshop) xlsx(invoices []invoice) string {
	book := excelize.NewFile()
	defer book.Close()
	sheet := must(book.NewStreamWriter("Sheet1"))
	write := func(line int, cells []string) {
		values := make([]any, len(cells))
		for i, cell := range cells {
			if number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
				values[i] = number
			} else if cell != "" {
				values[i] = cell
			}
		}
		check(sheet.SetRow(fmt.Sprint("A", line), values))
	}
	write(1, arcaColumns)
	for n, i := range invoices {
		write(n+2, strings.Split(i.arcaLine(), ";"))
	}
	check(sheet.Flush())
	path := filepath.Join(w.dir, fmt.Sprint(len(invoices), ".xlsx"))
	check(book.SaveAs(path))
	return path
}

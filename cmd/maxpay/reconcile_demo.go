package main

import (
	"errors"
	"fmt"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// monthStart is fixed, so that a demo's report can be returned to another demo.
var monthStart = time.Date(2026, time.June, 1, 15, 0, 0, 0, time.UTC)

const daysInMonth = 30

// demoMonth is a month of invented customers who pay as real ones do.
type demoMonth struct {
	fake         *maxpaytest.Server
	certificates []reconcile.Certificate
	// covered has the documents that their customers meant to pay in full.
	covered map[int64]bool

	serial int
	events [daysInMonth + 1][]func() error // by day of the month
}

// playMonth gives the runner a fake on which the month has passed. The runner's own starts today, which is too late.
func playMonth(r *runner) (*demoMonth, error) {
	r.fake = maxpaytest.New(maxpaytest.WithoutRequestLog(), maxpaytest.WithStartTime(monthStart))
	r.onClose(r.fake.Close)
	r.client = r.fake.Client()
	m := &demoMonth{fake: r.fake, covered: map[int64]bool{}}
	m.writeScript()
	var err error
	for day := 1; day <= daysInMonth; day++ {
		if day > 1 {
			m.fake.Advance(24 * time.Hour)
		}
		for _, happen := range m.events[day] {
			err = errors.Join(err, happen())
		}
	}
	m.fake.SetChaos(maxpaytest.Chaos{Seed: 1, Rate: 0.1})
	return m, err
}

// writeScript has a customer for each way to pay. Days count from the first of the month, and an invoice falls due in 30.
func (m *demoMonth) writeScript() {
	exact := m.customer("Almacén Ficticio SRL", "30990001010")
	exact.pays(3, 48_400_00, "", exact.invoice(-25, 48_400_00))
	exact.pays(17, 94_985_00, "VAR", exact.invoice(-12, 61_105_00), exact.invoice(-5, 33_880_00))
	exact.invoice(1, 127_050_00)

	monthlyFee := m.customer("Gimnasio Inventado SA", "30990002025")
	monthlyFee.invoice(-60, 85_000_00)
	may := monthlyFee.invoice(-30, 85_000_00)
	monthlyFee.pays(5, 85_000_00, "FAC "+may.LegalNumber, may)
	monthlyFee.invoice(1, 85_000_00)

	returns := m.customer("Panadería de Ejemplo SRL", "30990003039")
	bread := returns.invoice(-20, 152_460_00)
	returns.pays(9, 140_360_00, "", bread, returns.note(-15, 12_100_00, bread))

	instalments := m.customer("Ferretería Supuesta SA", "30990004044")
	tools := instalments.invoice(-28, 363_000_00)
	instalments.invoice(-2, 411_400_00)
	instalments.pays(8, 200_000_00, "")
	instalments.pays(22, 163_000_00, "", tools)

	withholder := m.customer("Supermercado Imaginario SA", "30990005059")
	withholder.pays(12, 595_000_00, "OP 4471", withholder.invoice(-18, 605_000_00))
	m.certificates = append(m.certificates, reconcile.Certificate{
		TaxID: withholder.taxID, Date: dayOfMonth(12), Number: "2026000412", Amount: maxpay.MustParseAmount("10000"),
	})
	withholder.pays(26, 285_600_00, "OP 4519", withholder.invoice(-4, 290_400_00)) // Its certificate has not come.
	withholder.invoice(1, 738_100_00)

	rounder := m.customer("Kiosco de Muestra", "30990006063")
	rounder.pays(15, 27_346_00, "", rounder.invoice(-10, 27_346_61))
	rounder.invoice(-75, 64_130_00)

	partPayer := m.customer("Bar Hipotético SRL", "30990007078")
	partPayer.pays(19, 100_000_00, "A cuenta "+partPayer.invoice(-45, 242_000_00).LegalNumber)
	partPayer.invoice(-130, 96_800_00)

	overpayer := m.customer("Farmacia Simulada SA", "30990008082")
	overpayer.pays(10, 80_000_00, "", overpayer.invoice(-22, 41_140_00), overpayer.invoice(-8, 35_090_00))

	reversed := m.customer("Librería Irreal SRL", "30990009097")
	reversed.invoice(-35, 58_080_00)
	reversed.paysAndReverses(20, 58_080_00)

	unclear := m.customer("Vivero Figurado SA", "30990010109")
	first := unclear.invoice(-27, 30_000_00)
	second := unclear.invoice(-20, 45_000_00)
	unclear.invoice(-13, 75_000_00)
	unclear.pays(24, 75_000_00, "", first, second)
}

func dayOfMonth(day int) maxpay.Date { return maxpay.DateOf(monthStart).AddDays(day - 1) }

type demoCustomer struct {
	month     *demoMonth
	taxID     string
	accountID int64
}

func (m *demoMonth) customer(name, taxID string) demoCustomer {
	client := m.fake.SeedClient(maxpaytest.Client{BusinessName: name, TaxID: taxID})
	return demoCustomer{m, taxID, m.fake.SeedAccount(maxpaytest.Account{ClientID: client.ID}).ID}
}

func (c demoCustomer) invoice(day int, amount maxpaytest.Cents) maxpaytest.Receivable {
	return c.document("FA", day, maxpaytest.Receivable{Amount: amount, DueDate: dayOfMonth(day + 30).String()})
}

func (c demoCustomer) note(day int, amount maxpaytest.Cents, invoice maxpaytest.Receivable) maxpaytest.Receivable {
	return c.document("NCA", day, maxpaytest.Receivable{Amount: amount, Type: string(maxpay.CreditNote), ParentID: invoice.ID})
}

func (c demoCustomer) document(prefix string, day int, r maxpaytest.Receivable) maxpaytest.Receivable {
	c.month.serial++
	r.AccountID, r.IssueDate = c.accountID, dayOfMonth(day).String()
	r.LegalNumber = fmt.Sprintf("%s-0001-%08d", prefix, 100+c.month.serial)
	return c.month.fake.SeedReceivable(r)
}

// pays schedules a deposit, with which the customer means to close some documents.
func (c demoCustomer) pays(day int, amount maxpaytest.Cents, text string, closes ...maxpaytest.Receivable) {
	for _, document := range closes {
		c.month.covered[document.ID] = true
	}
	c.month.events[day] = append(c.month.events[day], func() error {
		_, err := c.month.fake.Pay(maxpaytest.Payment{AccountID: c.accountID, Amount: amount, Text: text})
		return err
	})
}

func (c demoCustomer) paysAndReverses(day int, amount maxpaytest.Cents) {
	c.month.events[day] = append(c.month.events[day], func() error {
		deposit, err := c.month.fake.Deposit(c.accountID, amount)
		if err != nil {
			return err
		}
		_, err = c.month.fake.Reverse(deposit.ID)
		return err
	})
}

// monthAudit is what the fake itself holds after a demo.
type monthAudit struct {
	demoTraffic
	// Paid counts the invoices that are PAID, and Wrong those of them that their customers did not mean to pay.
	Paid  int `json:"paid"`
	Wrong int `json:"wrong"`
}

// auditMonth checks the fake's ledger against the script. A run that the user steered may depart from it.
func (s *reconcileSummary) auditMonth(m *demoMonth, steered bool) {
	s.Demo = &monthAudit{demoTraffic: trafficOf(m.fake)}
	for _, r := range m.fake.Receivables() {
		if r.Type == string(maxpay.Invoice) && r.Status == string(maxpay.ReceivablePaid) {
			s.Demo.Paid++
			if !m.covered[r.ID] {
				s.Demo.Wrong++
			}
		}
	}
	if s.Demo.Wrong > 0 && !steered {
		s.fail("the fake's ledger has invoices marked paid that were not, which is a fault in this program", statusPerson)
	}
}

func (a *monthAudit) print(p *printer) {
	p.line("")
	p.line("Demo: a built-in fake server played June 2026, and failed %d of %s on purpose.", a.Faults, count(a.Requests, "request"))
	p.line("Its own ledger has %s marked paid: %d as their customers meant, %d not.", count(a.Paid, "invoice"), a.Paid-a.Wrong, a.Wrong)
}

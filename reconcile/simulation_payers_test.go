package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// payer is a simulated customer. Only it knows what each of its deposits is for.
type payer struct {
	client  maxpaytest.Client
	account int64
	// fee is what every invoice comes to, for a customer who pays one.
	fee       maxpaytest.Cents
	withholds bool
	unpaid    []*bill
	notes     []*bill
	// instalment is the second half of a payment, still to be made.
	instalment *intent
}

// bill is a document as the ERP has it. Its ID is set once it is uploaded.
type bill struct {
	maxpaytest.Receivable
	uploadOn int
}

// intent is one deposit and what it was meant for.
type intent struct {
	payer           *payer
	invoices, notes []*bill
	amount          maxpaytest.Cents
	text            string
	isShort         bool
	reversed        bool
}

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// addPayers makes six customers with accounts of their own, and two who share one.
func (w *world) addPayers() {
	shared := seedCollectorsAccount(w.t, w.fake)
	for i := range 8 {
		p := &payer{withholds: i%3 == 0, account: shared}
		p.client = w.fake.SeedClient(maxpaytest.Client{BusinessName: fmt.Sprint("Cliente ", i), TaxID: fmt.Sprint(30700000000 + i)})
		if i < 6 {
			p.account = w.fake.SeedAccount(maxpaytest.Account{ClientID: p.client.ID}).ID
		}
		if i >= 5 {
			p.fee = 45_000_00
		}
		w.payers = append(w.payers, p)
	}
}

func (w *world) issue(p *payer) {
	for range w.random.IntN(3) {
		amount := maxpaytest.Cents(5_000_00 + w.random.IntN(300_000_00))
		if p.fee > 0 {
			if w.step%3 != 0 {
				return
			}
			amount = p.fee
		}
		invoice := w.newBill(p, "FA", maxpaytest.Receivable{Amount: amount, DueDate: w.today().AddDays(15).String()})
		if w.chance(0.1) {
			invoice.uploadOn++
		}
		p.unpaid = append(p.unpaid, invoice)
		w.upload()
		if p.fee > 0 || invoice.ID == 0 || !w.chance(0.3) {
			continue
		}
		note := w.newBill(p, "NCA", maxpaytest.Receivable{Type: "CREDIT_NOTE", ParentID: invoice.ID, Amount: amount * maxpaytest.Cents(1+w.random.IntN(200)) / 1000})
		if w.chance(0.1) {
			note.Amount = amount
			p.unpaid = p.unpaid[:len(p.unpaid)-1]
		} else {
			p.notes = append(p.notes, note)
		}
		w.upload()
	}
}

func (w *world) newBill(p *payer, prefix string, r maxpaytest.Receivable) *bill {
	r.AccountID, r.ClientID, r.IssueDate = p.account, p.client.ID, w.today().String()
	r.LegalNumber = fmt.Sprintf("%s-0003-%08d", prefix, 5000+len(w.bills))
	b := &bill{r, w.step}
	w.bills = append(w.bills, b)
	return b
}

func (w *world) upload() {
	for _, b := range w.bills {
		if b.ID == 0 && b.uploadOn <= w.step {
			b.Receivable = w.fake.SeedReceivable(b.Receivable)
		}
	}
}

// pay makes at most one deposit: for a few invoices, mostly the oldest, less notes and withholdings.
func (w *world) pay(p *payer) {
	if p.instalment != nil {
		w.deposit(p.instalment)
		p.instalment = nil
		return
	}
	if len(p.unpaid) == 0 || !w.chance(0.55) {
		return
	}
	in := &intent{payer: p}
	first := 0
	if p.fee == 0 && w.chance(0.2) {
		first = w.random.IntN(len(p.unpaid))
	}
	end := min(first+pick(w.random, 1, 1, 1, 1, 2, 2, 3, 6), len(p.unpaid))
	in.invoices = slices.Clone(p.unpaid[first:end])
	p.unpaid = slices.Delete(p.unpaid, first, end)
	for _, invoice := range in.invoices {
		in.amount += invoice.Amount
	}
	p.notes = slices.DeleteFunc(p.notes, func(note *bill) bool {
		takes := note.Amount < in.amount/2 && w.chance(0.7)
		if takes {
			in.notes, in.amount = append(in.notes, note), in.amount-note.Amount
		}
		return takes
	})
	in.text = w.reference(in.invoices[0].LegalNumber)

	switch {
	case p.withholds:
		withheld := in.amount * maxpaytest.Cents(pick(w.random, 20, 20, 35, 190)) / 1000
		in.amount -= withheld
		certificate := reconcile.Certificate{TaxID: p.client.TaxID, Date: w.today(), Number: fmt.Sprint(len(w.intents) + 1), Amount: pesos(withheld)}
		arrival := w.step + pick(w.random, 0, 0, 1, 4)
		w.certificatesOn[arrival] = append(w.certificatesOn[arrival], certificate)
	case w.chance(0.2):
		rest := *in
		rest.amount = in.amount * maxpaytest.Cents(20+w.random.IntN(50)) / 100
		in.amount -= rest.amount
		p.instalment = &rest
	case w.chance(0.25):
		in.amount -= in.amount % 100
	case w.chance(0.05):
		in.amount, in.isShort = in.amount-maxpaytest.Cents(150_00+w.random.IntN(900_00)), true
	}
	w.deposit(in)
}

// reference is what fits in a bank's form: often nothing, and never more than one number.
func (w *world) reference(legalNumber string) string {
	if w.chance(0.7) {
		return pick(w.random, "", "VAR", "FAC", "pago proveedor")
	}
	digits := strings.ReplaceAll(legalNumber[3:], "-", "")
	return pick(w.random, legalNumber, legalNumber[len(legalNumber)-12:], digits, "FAC "+digits[8:])
}

func (w *world) deposit(in *intent) {
	payer := maxpaytest.CounterParty{Name: in.payer.client.BusinessName, TaxID: in.payer.client.TaxID}
	if w.chance(0.03) {
		payer = maxpaytest.CounterParty{Name: "Un tercero", TaxID: "27222222223"}
	}
	m, err := w.fake.Pay(maxpaytest.Payment{AccountID: in.payer.account, Amount: in.amount, Payer: payer, Text: in.text})
	require.NoError(w.t, err)
	tax, err := w.fake.Tax(m.AccountID, "TAX_DEBIT", m.Amount*6/1000+1)
	require.NoError(w.t, err)
	w.intents[m.ID] = in
	w.depositIDs = append(w.depositIDs, m.ID)
	w.events = append(w.events, m, tax)
}

// chooseReversal picks a recent deposit for the bank to take back. Its payer owes those invoices again.
func (w *world) chooseReversal() (depositID int64, found bool) {
	if len(w.depositIDs) == 0 || !w.chance(0.25) {
		return 0, false
	}
	depositID = pick(w.random, w.depositIDs[max(len(w.depositIDs)-6, 0):]...)
	in := w.intents[depositID]
	if in.reversed {
		return 0, false
	}
	in.reversed = true
	again := *in
	again.reversed = false
	w.repayments = append(w.repayments, &again)
	return depositID, true
}

func (w *world) today() maxpay.Date { return maxpay.DateOf(w.fake.Now().UTC()) }

package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// paymentsVariable names a gzipped CSV file of paid invoices, oldest first, with
// the columns account,issued,paid,cents. The published figures are for an extract
// of the State of South Dakota's vendor checkbook, as archived under the
// Unlicense in github.com/cjwinchester/south-dakota-vendor-checkbook.
const paymentsVariable = "MAXPAY_BENCH_PAYMENTS"

type paidInvoice struct {
	item reconcile.Item
	paid maxpay.Date
}

// realPayment is one account's invoices that were paid on one day.
type realPayment struct {
	account int
	deposit reconcile.Deposit
	open    []reconcile.Item
	paid    []reconcile.Item
}

func benchPayments(*workshop) {
	benchLargeAccounts()
	fmt.Println()

	path := os.Getenv(paymentsVariable)
	if path == "" {
		fmt.Printf("Real payments were not measured: set %s to the path of checkbook-2024.csv.gz.\n", paymentsVariable)
		return
	}
	payments, err := readPayments(path)
	if err != nil {
		log.Panicf("%s: %v", paymentsVariable, err)
	}

	header("Policy", "Accounts", "Deposits", "Applied", "Wrong", "Short", "Slowest")
	for _, p := range otherPolicies {
		scorePolicy(p.decide, payments).print(p.name, "all")
	}
	// Match's constants were chosen on the odd accounts alone.
	var odd, even []realPayment
	for _, p := range payments {
		if p.account%2 == 1 {
			odd = append(odd, p)
		} else {
			even = append(even, p)
		}
	}
	onOdd, onEven := scorePolicy(match, odd), scorePolicy(match, even)
	onOdd.print("reconcile.Match", "odd, used in its design")
	onEven.print("reconcile.Match", "even, held out")
	onOdd.plus(onEven).print("reconcile.Match", "all")
	row("Target | all | | 96.5%% or more | 0.03%% or less | 0.35%% or less | about 100ms")
}

// readPayments returns the payments of the year 2024. Invoices paid later are in
// the file too, because they were open at the time.
func readPayments(path string) ([]realPayment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(unzipped).ReadAll()
	if err != nil {
		return nil, err
	}
	const columns = "account,issued,paid,cents"
	if len(records) == 0 || strings.Join(records[0], ",") != columns {
		return nil, fmt.Errorf("the first line is not %q", columns)
	}

	byAccount := map[int][]paidInvoice{}
	for i, record := range records[1:] {
		account := must(strconv.Atoi(record[0]))
		cents := must(strconv.ParseInt(record[3], 10, 64))
		item := reconcile.Item{ID: int64(i), Amount: amountOf(cents), IssueDate: must(maxpay.ParseDate(record[1]))}
		byAccount[account] = append(byAccount[account], paidInvoice{item, must(maxpay.ParseDate(record[2]))})
	}

	var payments []realPayment
	for _, account := range slices.Sorted(maps.Keys(byAccount)) {
		days := map[maxpay.Date]bool{}
		for _, invoice := range byAccount[account] {
			if invoice.paid.Time(time.UTC).Year() == 2024 && !days[invoice.paid] {
				days[invoice.paid] = true
				payments = append(payments, paymentOn(invoice.paid, account, byAccount[account]))
			}
		}
	}
	return payments, nil
}

func paymentOn(day maxpay.Date, account int, invoices []paidInvoice) realPayment {
	p := realPayment{account: account}
	for _, invoice := range invoices {
		if invoice.item.IssueDate.Cmp(day) <= 0 && invoice.paid.Cmp(day) >= 0 {
			p.open = append(p.open, invoice.item)
		}
		if invoice.paid == day {
			p.paid = append(p.paid, invoice.item)
		}
	}
	p.deposit = reconcile.Deposit{Amount: amountOf(totalCents(p.paid)), Date: day}
	return p
}

type score struct {
	deposits, applied, wrong, appliedShort int
	slowest                                time.Duration
}

func scorePolicy(decide policy, payments []realPayment) score {
	s := score{deposits: len(payments)}
	timedDecision := func(open []reconcile.Item, deposit reconcile.Deposit) (closed []reconcile.Item) {
		took := timed(func() { closed = decide(open, deposit) })
		s.slowest = max(s.slowest, took)
		return closed
	}
	for _, p := range payments {
		closed := timedDecision(p.open, p.deposit)
		if len(closed) > 0 {
			s.applied++
			if !slices.Equal(sortedCents(closed), sortedCents(p.paid)) {
				s.wrong++
			}
		}
		if len(timedDecision(p.open, lessWithholding(p.deposit))) > 0 {
			s.appliedShort++
		}
	}
	return s
}

// lessWithholding takes off 2/121, to the nearest cent: 2% of the amount before a VAT of 21%.
func lessWithholding(deposit reconcile.Deposit) reconcile.Deposit {
	cents := deposit.Amount.Cents()
	deposit.Amount = amountOf(cents - (2*cents+60)/121)
	return deposit
}

func (s score) plus(t score) score {
	return score{
		deposits:     s.deposits + t.deposits,
		applied:      s.applied + t.applied,
		wrong:        s.wrong + t.wrong,
		appliedShort: s.appliedShort + t.appliedShort,
		slowest:      max(s.slowest, t.slowest),
	}
}

func (s score) print(policy, accounts string) {
	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
	row("%s | %s | %d | %.2f%% | %.3f%% (%d) | %.3f%% | %s", policy, accounts, s.deposits,
		percent(s.applied, s.deposits), percent(s.wrong, s.applied), s.wrong,
		percent(s.appliedShort, s.deposits), round(s.slowest))
}

func amountOf(cents int64) maxpay.Amount { return must(maxpay.AmountFromCents(cents)) }

func totalCents(items []reconcile.Item) int64 {
	var total int64
	for _, item := range items {
		total += item.Amount.Cents()
	}
	return total
}

func sortedCents(items []reconcile.Item) []int64 {
	var cents []int64
	for _, item := range items {
		cents = append(cents, item.Amount.Cents())
	}
	slices.Sort(cents)
	return cents
}

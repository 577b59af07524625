package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const kioskTaxID = "30990001010"

// office is an accounts office with one customer, and a home folder for its journal.
type office struct {
	t       *testing.T
	env     vars
	fake    *maxpaytest.Server
	account int64
	serial  int
	today   maxpay.Date
}

func newOffice(t *testing.T, opts ...maxpaytest.Option) *office {
	env, fake := serve(t, opts...)
	home := t.TempDir()
	env["HOME"], env["LOCALAPPDATA"] = home, home
	o := &office{t: t, env: env, fake: fake, today: maxpay.DateOf(time.Now().In(time.FixedZone("Argentina", -3*60*60)))}
	o.openAccount("Kiosco Sur", kioskTaxID)
	return o
}

// openAccount adds a customer, whom the next documents and deposits are of.
func (o *office) openAccount(name, taxID string) {
	client := o.fake.SeedClient(maxpaytest.Client{BusinessName: name, TaxID: taxID})
	o.account = o.fake.SeedAccount(maxpaytest.Account{ClientID: client.ID}).ID
}

// invoices stores some, numbered from FA-0001-00000101 and issued a day apart from 20 days ago.
func (o *office) invoices(amounts ...maxpaytest.Cents) {
	for _, amount := range amounts {
		o.document(maxpaytest.Receivable{Amount: amount, IssueDate: o.today.AddDays(min(o.serial-20, 0)).String()})
	}
}

func (o *office) document(r maxpaytest.Receivable) {
	o.serial++
	r.AccountID, r.LegalNumber = o.account, fmt.Sprintf("FA-0001-%08d", 100+o.serial)
	o.fake.SeedReceivable(r)
}

func (o *office) pay(amount maxpaytest.Cents, text string) int64 {
	m, err := o.fake.Pay(maxpaytest.Payment{AccountID: o.account, Amount: amount, Text: text})
	require.NoError(o.t, err)
	return m.ID
}

// unclearDeposit fits a suggestion 1, of the third of its invoices, and a suggestion 2, of the other two.
func (o *office) unclearDeposit() int64 {
	o.invoices(300_00, 450_00, 750_00)
	return o.pay(750_00, "")
}

// statuses has a letter for each document, oldest first: P for PAID, D for DISABLED and - for any other.
func (o *office) statuses() (letters string) {
	for _, r := range o.fake.Receivables() {
		if r.Status == "PAID" || r.Status == "DISABLED" {
			letters += r.Status[:1]
		} else {
			letters += "-"
		}
	}
	return letters
}

func (o *office) run(status int, args ...string) ending {
	o.t.Helper()
	e := invoke(o.t, o.env, "", args...)
	require.Equal(o.t, status, e.status, "%s\n%s", e.stdout, e.stderr)
	return e
}

// reconciled has its own JSON names, so that renaming one in the program fails a test.
type reconciled struct {
	Applied     int `json:"applied"`
	NeedsPerson int `json:"needsPerson"`
	Entries     []struct {
		Rule string `json:"rule"`
	} `json:"entries"`
	Changes   []struct{} `json:"changes"`
	Decisions struct {
		BadRows  []textAtLine `json:"badRows"`
		Outdated []textAtLine `json:"outdated"`
	} `json:"decisions"`
}

type textAtLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (o *office) reconcile(status int, args ...string) (r reconciled) {
	o.t.Helper()
	e := o.run(status, append([]string{"reconcile", "--json"}, args...)...)
	require.NoError(o.t, json.Unmarshal([]byte(e.stdout), &r), e.stdout)
	return r
}

const reviewSheet = "Depósitos"

// workbookFile is a report that a test reads and fills in.
type workbookFile struct {
	*excelize.File
	t *testing.T
}

// report runs a command with --report, and opens what it wrote.
func (o *office) report(status int, args ...string) workbookFile {
	o.t.Helper()
	path := filepath.Join(o.t.TempDir(), "report.xlsx")
	o.run(status, append(args, "--report", path)...)
	f, err := excelize.OpenFile(path)
	require.NoError(o.t, err)
	o.t.Cleanup(func() { _ = f.Close() })
	return workbookFile{f, o.t}
}

func (w workbookFile) rows(sheet string) [][]string {
	rows, err := w.GetRows(sheet)
	require.NoError(w.t, err)
	return rows
}

// cell returns the name of a deposit's cell in the review sheet.
func (w workbookFile) cell(deposit int64, title string) string {
	rows := w.rows(w.GetSheetName(1))
	idColumn := slices.Index(rows[0], "ID del depósito")
	row := slices.IndexFunc(rows, func(row []string) bool { return row[idColumn] == strconv.FormatInt(deposit, 10) })
	name, err := excelize.CoordinatesToCellName(slices.Index(rows[0], title)+1, row+1)
	require.NoError(w.t, err)
	return name
}

func (w workbookFile) get(deposit int64, title string) string {
	value, err := w.GetCellValue(w.GetSheetName(1), w.cell(deposit, title))
	require.NoError(w.t, err)
	return value
}

// decide writes a decision, and returns the path of a copy of the workbook as it then is.
func (w workbookFile) decide(deposit int64, decision string) string {
	require.NoError(w.t, w.SetCellStr(w.GetSheetName(1), w.cell(deposit, "Decisión"), decision))
	return w.saveCopy()
}

func (w workbookFile) saveCopy() string {
	path := filepath.Join(w.t.TempDir(), "revisada.xlsx")
	require.NoError(w.t, w.SaveAs(path))
	return path
}

package reconcile_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// These numbers are on users' servers. Another spelling would store each retention again.
func TestCertificateLegalNumberIsAStoredFormat(t *testing.T) {
	t.Parallel()
	for number, want := range map[string]string{
		"2026000101":       "RETENTION-30990001010-2026000101",
		"0000-2026-000101": "RETENTION-30990001010-2026000101",
		" ib 07/15 ":       "RETENTION-30990001010-IB0715",
	} {
		assert.Equal(t, want, reconcile.Certificate{TaxID: "30-99000101-0", Number: number}.LegalNumber())
	}
}

func TestEntryAndRetentionAreStoredFormats(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.seed(maxpaytest.Receivable{Amount: 1000_00, ExternalID: "F-1"})
	s.pay(980_00, "")
	s.run(certificate("0101", 20_00))

	entry := s.entries()[0]
	entry.Time = start
	stored, err := json.Marshal(entry)
	require.NoError(t, err)
	assert.JSONEq(t, `{"cursor":1,"accountId":3001,"number":1,"time":"2026-06-03T15:00:00Z","rule":"withholding",
		"customer":{"taxId":"30990001010","name":"Kiosco Sur"},
		"deposits":[{"id":50001,"date":"2026-06-03","amount":980.00}],
		"documents":[{"id":100001,"type":"INVOICE","legalNumber":"FA-0001-00000101","externalId":"F-1","issueDate":"2026-05-05","amount":1000.00,"closes":true}],
		"deductions":[{"type":"RETENTION","legalNumber":"RETENTION-30990001010-101","parentId":100001,"date":"2026-06-03","amount":20.00,"certificate":"0101"}],
		"difference":0.00}`, string(stored))

	var bodies []string
	for _, r := range s.fake.Requests() {
		if r.Method == http.MethodPost && r.Path == "/v1/receivables" {
			bodies = append(bodies, r.Body)
		}
	}
	assert.Equal(t, []string{`{"receivableAccountId":3001,"receivableType":"RETENTION","amount":20.00,"currencyCode":"ARS",` +
		`"legalNumber":"RETENTION-30990001010-101","parentReceivableId":100001,"clientId":1001,` +
		`"description":"Retención, certificado 101","issueDate":"2026-06-03"}`}, bodies)
}

func TestCertificateExplainsOneShortDeposit(t *testing.T) {
	t.Parallel()
	certificates := func(c ...reconcile.Certificate) []reconcile.Certificate { return c }
	one := certificates(certificate("7", 20_00))
	old, others := one[0], one[0]
	old.Date, others.TaxID = today.AddDays(-90), otherTaxID
	for name, c := range map[string]struct {
		happen       func(s *shop)
		certificates []reconcile.Certificate
		statuses     string
		owed         string
	}{
		"by amount":         {func(s *shop) { s.pay(980_00, "") }, one, "P-P", "1000.00"},
		"by name":           {func(s *shop) { s.pay(980_00, "0001-00000102") }, one, "-PP", "1000.00"},
		"two taxes":         {func(s *shop) { s.pay(945_00, "") }, certificates(certificate("7", 20_00), certificate("8", 35_00)), "P-PP", "1000.00"},
		"given twice":       {func(s *shop) { s.pay(980_00, ""); s.pay(980_00, "") }, certificates(one[0], certificate("0007", 20_00)), "P-P", "20.00"},
		"after its deposit": {func(s *shop) { s.pay(980_00, "0001-00000102"); s.run() }, one, "-PP", "1000.00"},
		"settled invoice":   {func(s *shop) { s.pay(980_00, ""); s.pay(980_00, ""); s.settle() }, one, "SS", "20.00"},
		"not short":         {func(s *shop) { s.pay(1000_00, "") }, one, "P-", "1000.00"},
		"months away":       {func(s *shop) { s.pay(980_00, "") }, certificates(old), "--", "1020.00"},
		"another's":         {func(s *shop) { s.pay(980_00, "") }, certificates(others), "--", "1020.00"},
		"uploaded by the ERP": {func(s *shop) {
			s.seed(maxpaytest.Receivable{Type: "RETENTION", ParentID: 100001, Amount: 20_00, LegalNumber: "RET-7"})
			s.pay(980_00, "")
			s.pay(980_00, "")
		}, one, "P-P", "20.00"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.invoice(1000_00)
			s.invoice(1000_00)
			c.happen(s)
			s.run(c.certificates...)
			s.fake.Advance(25 * time.Hour)
			again := s.run(c.certificates...)
			assert.Empty(t, again.Entries)
			assert.Empty(t, again.Changes)
			assert.Equal(t, c.statuses, s.statuses())
			assert.Equal(t, c.owed, s.owed())
		})
	}
}

func TestRetentionOutlivesAReversedDeposit(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	deposit := s.pay(980_00, "")
	withheld := certificate("7", 20_00)
	assert.True(t, s.run(withheld).Certificates[0].Used)
	s.reverse(deposit)
	s.run(withheld)
	assert.Equal(t, "--", s.statuses())
	assert.Equal(t, "980.00", s.owed())

	s.pay(980_00, "")
	s.run(withheld)
	assert.Equal(t, "PP", s.statuses())
	assert.Equal(t, "0.00", s.owed())
}

func TestCertificateIsUsedOnOneOfACustomersAccounts(t *testing.T) {
	t.Parallel()
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		s := newShopAt(t, at)
		s.invoice(1000_00)
		s.pay(980_00, "")
		branch := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: kioskTaxID, BranchExternalCode: "2"})
		s.account = s.fake.SeedAccount(maxpaytest.Account{ClientID: branch.ID}).ID
		s.invoice(1000_00)
		s.pay(980_00, "")
		s.run(certificate("7", 20_00))
		s.run(certificate("7", 20_00))
		assert.Len(t, s.entries(), 1)
		assert.Equal(t, "20.00", s.owed())
	})
}

func TestBadCertificatesAreReportedAndLeftOut(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	s.pay(980_00, "")
	result := s.run(certificate("7", 20_00), certificate("7", 30_00), certificate("-", 20_00), certificate("9", 0), reconcile.Certificate{})
	assert.Len(t, result.Problems, 4)
	assert.Empty(t, result.Certificates)
	assert.Equal(t, "-", s.statuses())
}

func TestRetentionThatTheERPUploadsLaterCountsOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		note maxpaytest.Receivable
		owed string
	}{
		"its number":          {maxpaytest.Receivable{LegalNumber: "RET-0007"}, "1000.00"},
		"its day and invoice": {maxpaytest.Receivable{LegalNumber: "RET-555", IssueDate: today.String()}, "1000.00"},
		"another certificate": {maxpaytest.Receivable{LegalNumber: "RET-555"}, "980.00"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			c.note.Type, c.note.Amount, c.note.ParentID = "RETENTION", 20_00, s.invoice(1000_00)
			s.invoice(1000_00)
			deposit := s.pay(980_00, "")
			s.run(certificate("7", 20_00))
			s.seed(c.note)
			assert.Equal(t, c.owed, s.owed())

			s.reverse(deposit)
			s.run()
			s.pay(980_00, "")
			s.run()
			assert.Equal(t, c.owed, s.owed())
		})
	}
}

func TestCertificateThatTheServerHasOnAnotherAccountIsNotUsed(t *testing.T) {
	t.Parallel()
	withheld := certificate("7", 20_00)
	for name, use := range map[string]func(*shop){
		"by a lost journal": func(s *shop) {
			s.invoice(1000_00)
			s.pay(980_00, "")
			s.run(withheld)
			s.loseJournal()
		},
		"by the ERP": func(s *shop) {
			s.seed(maxpaytest.Receivable{Type: "RETENTION", LegalNumber: "RET-0007", Amount: 20_00, ParentID: s.invoice(1000_00)})
			s.pay(980_00, "")
			s.run()
		},
	} {
		for _, oneAccount := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", oneAccount), func(t *testing.T) {
				s := newShop(t)
				use(s)
				branch := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: kioskTaxID, BranchExternalCode: "2"})
				s.account = s.fake.SeedAccount(maxpaytest.Account{ClientID: branch.ID}).ID
				s.invoice(1000_00)
				s.pay(980_00, "")

				if oneAccount {
					_, err := s.RunAccount(t.Context(), s.account, reconcile.Options{Certificates: []reconcile.Certificate{withheld}})
					require.NoError(t, err)
				} else {
					s.run(withheld)
				}

				assert.Equal(t, "PP-", s.statuses())
				assert.Equal(t, "20.00", s.owed())
			})
		}
	}
}

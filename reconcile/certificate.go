package reconcile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Certificate proves that a customer withheld tax from a payment. All its fields are required.
type Certificate struct {
	// TaxID is the CUIT of the customer who withheld.
	TaxID  string        `json:"taxId"`
	Date   maxpay.Date   `json:"date"`
	Number string        `json:"number"`
	Amount maxpay.Amount `json:"amount"`
}

// LegalNumber is that of the certificate's RETENTION, such as RETENTION-30990001010-2026000101.
// It is a stored format: the server keeps it unique, which stores the note once.
func (c Certificate) LegalNumber() string {
	return retentionPrefix(newCustomer(c.TaxID, "").TaxID) + plainNumber(c.Number)
}

func retentionPrefix(taxID string) string {
	return samedoc.NumberFromID(string(maxpay.Retention), taxID+"-")
}

// plainNumber drops what a spreadsheet or a typist may: separators, case and leading zeros.
func plainNumber(number string) string {
	kept := strings.Map(func(r rune) rune {
		if ('0' <= r && r <= '9') || ('A' <= r && r <= 'Z') {
			return r
		}
		return -1
	}, strings.ToUpper(number))
	return strings.TrimLeft(kept, "0")
}

const longestCertificateNumber = 40

var (
	badCertificate = Words{
		"certificate %.40q of %.20q needs a CUIT of 11 digits, a date, a number and an amount above zero",
		"el certificado %.40q de %.20q necesita un CUIT de 11 dígitos, fecha, número e importe mayor que cero",
	}
	conflictingCertificate = Words{
		"certificate %.40q of %.20q is given twice, with different dates or amounts",
		"el certificado %.40q de %.20q figura dos veces, con fechas o importes distintos",
	}
)

// checkCertificates returns the valid certificates, each once and with its CUIT as digits.
func checkCertificates(given []Certificate) (valid []Certificate, problems []Problem) {
	refuse := func(c Certificate, words Words) {
		problems = append(problems, Problem{Kind: ProblemCertificate, Words: words.with(c.Number, c.TaxID)})
	}
	first := map[string]Certificate{}
	conflicting := map[string]bool{}
	for _, c := range given {
		taxID, err := maxpay.NormalizeTaxID(c.TaxID)
		number := plainNumber(c.Number)
		amountIsValid := c.Amount.Sign() > 0 && c.Amount.Cents() < maxAccountCents
		if err != nil || c.Date.IsZero() || number == "" || len(number) > longestCertificateNumber || !amountIsValid {
			refuse(c, badCertificate)
			continue
		}
		c.TaxID = taxID
		key := c.LegalNumber()
		earlier, repeated := first[key]
		switch {
		case !repeated:
			first[key] = c
			valid = append(valid, c)
		case earlier.Amount != c.Amount || earlier.Date != c.Date:
			conflicting[key] = true
			refuse(c, conflictingCertificate)
		}
	}
	return xslices.Filter(valid, func(c Certificate) bool { return !conflicting[c.LegalNumber()] }), problems
}

// accountsFor reports whether an entry in force has a certificate, or the party has a
// RETENTION for it. That may be one that the ERP uploaded under a number of its own.
func (l *ledger) accountsFor(p *party, c Certificate) bool {
	legalNumber := c.LegalNumber()
	if l.deductionNotes[legalNumber] != nil {
		return true
	}
	for _, entry := range l.inForce(l.entries) {
		if slices.ContainsFunc(entry.Deductions, func(d Deduction) bool { return d.LegalNumber == legalNumber }) {
			return true
		}
	}
	return slices.ContainsFunc(p.documents, func(d *document) bool {
		if d.LegalNumber == legalNumber {
			return true
		}
		if d.Type != maxpay.Retention || d.total() != c.Amount.Cents() {
			return false
		}
		return d.date == c.Date || endsInNumber(d.Receivable, c.Number)
	})
}

// retentionIndex has the RETENTION notes of any account.
type retentionIndex struct {
	byLegalNumber map[string]*maxpay.Receivable
	// uploaded has those that the ERP uploaded under numbers of its own.
	uploaded map[maxpay.Amount][]*maxpay.Receivable
}

func newRetentionIndex() retentionIndex {
	return retentionIndex{byLegalNumber: map[string]*maxpay.Receivable{}, uploaded: map[maxpay.Amount][]*maxpay.Receivable{}}
}

func (x retentionIndex) add(documents []*maxpay.Receivable) {
	for _, r := range documents {
		if r.Type != maxpay.Retention {
			continue
		}
		x.byLegalNumber[r.LegalNumber] = r
		if r.Status != maxpay.ReceivableDisabled && !ourRetentionNumber.MatchString(r.LegalNumber) {
			x.uploaded[r.Amount] = append(x.uploaded[r.Amount], r)
		}
	}
}

var ourRetentionNumber = regexp.MustCompile(`^RETENTION-[0-9]{11}-`)

// hasElsewhere reports whether another account has a note for a certificate.
func (x retentionIndex) hasElsewhere(c Certificate, accountID int64) bool {
	if note := x.byLegalNumber[c.LegalNumber()]; note != nil {
		return note.AccountID != accountID
	}
	return slices.ContainsFunc(x.uploaded[c.Amount], func(r *maxpay.Receivable) bool {
		return r.AccountID != accountID && endsInNumber(r, c.Number)
	})
}

func endsInNumber(r *maxpay.Receivable, certificateNumber string) bool {
	number := plainNumber(certificateNumber)
	return strings.HasSuffix(plainNumber(r.LegalNumber), number) || strings.HasSuffix(plainNumber(r.ExternalID), number)
}

// repeatedRetentions returns the ids of the retentions that the ERP uploaded, under numbers
// of its own, for certificates that the books had counted already.
func repeatedRetentions(s *snapshot) map[int64]bool {
	inBooks := map[int64]bool{}
	deductions := map[string]Deduction{}
	for _, entry := range s.entries {
		for _, part := range entry.Documents {
			inBooks[part.ID] = true
		}
		for _, deduction := range entry.Deductions {
			if deduction.Type == maxpay.Retention {
				deductions[deduction.LegalNumber] = deduction
			}
		}
	}

	counted := deductionNumbers(s.entries)
	uploadedByAmount := map[maxpay.Amount][]*maxpay.Receivable{}
	for _, r := range s.documents {
		_, isOurs := deductions[r.LegalNumber]
		switch {
		case r.Type != maxpay.Retention || r.Status == maxpay.ReceivableDisabled:
		case isOurs:
			counted[r.LegalNumber] = true
		case !inBooks[r.ID]:
			uploadedByAmount[r.Amount] = append(uploadedByAmount[r.Amount], r)
		}
	}

	repeated := map[int64]bool{}
	for _, legalNumber := range slices.Sorted(maps.Keys(deductions)) {
		ours := deductions[legalNumber]
		uploaded := uploadedByAmount[ours.Amount]
		i := slices.IndexFunc(uploaded, func(r *maxpay.Receivable) bool {
			sameDayAndInvoice := r.IssueDate == ours.Date && r.ParentID == ours.ParentID
			return !repeated[r.ID] && (sameDayAndInvoice || endsInNumber(r, ours.Certificate))
		})
		if counted[legalNumber] && i >= 0 {
			repeated[uploaded[i].ID] = true
		}
	}
	return repeated
}

const (
	// certificateDays is how far a certificate's date may be from its deposit's.
	certificateDays = 45
	// mostCertificates is how many of the nearest are tried with one deposit.
	mostCertificates = 6
)

// certificateSets returns the sets of unused certificates that may have come with
// a deposit, nearest in date first: each alone, and those of one day together.
func (p *planner) certificateSets(d *deposit) [][]Certificate {
	distance := func(c Certificate) int {
		days := daysBetween(d.date, c.Date)
		return max(days, -days)
	}
	near := xslices.Filter(p.unusedCertificates[d.party], func(c Certificate) bool { return distance(c) <= certificateDays })
	slices.SortStableFunc(near, func(a, b Certificate) int { return cmp.Compare(distance(a), distance(b)) })
	near = near[:min(len(near), mostCertificates)]

	var sets [][]Certificate
	for _, c := range near {
		sameDay := xslices.Filter(near, func(other Certificate) bool { return other.Date == c.Date })
		if len(sameDay) > 1 && sameDay[0] == c {
			sets = append(sets, sameDay)
		}
		sets = append(sets, []Certificate{c})
	}
	if len(near) > 1 && slices.ContainsFunc(near, func(c Certificate) bool { return c.Date != near[0].Date }) {
		sets = append(sets, near)
	}
	return sets
}

func sumCertificates(certificates []Certificate) (cents int64) {
	for _, c := range certificates {
		cents += c.Amount.Cents()
	}
	return cents
}

// retentionParent is the largest of the invoices, preferring one that can still take a note.
func retentionParent(documents []*document) *document {
	invoices := xslices.Filter(documents, isInvoice)
	if changeable := xslices.Filter(invoices, func(d *document) bool { return canChange(d.Status) }); len(changeable) > 0 {
		invoices = changeable
	}
	return slices.MaxFunc(invoices, func(a, b *document) int { return cmp.Compare(a.total(), b.total()) })
}

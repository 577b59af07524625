package report

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
)

var csvHeader = []string{
	"line", "legalNumber", "externalId", "receivableType", "issueDate", "dueDate", "taxId", "businessName",
	"amount", "currencyCode", "authCode", "outcome", "reasonCode", "reason", "fix",
	"receivableId", "receivableAccountId", "cvu", "alias", "dryRun",
}

func writeCSV(w io.Writer, u *bulk.Result) error {
	out := csv.NewWriter(bufio.NewWriterSize(w, 64<<10))
	if err := out.Write(csvHeader); err != nil {
		return err
	}
	for i := range u.Rows {
		r := recordOf(u, i)
		amount := ""
		if !r.Amount.IsZero() {
			amount = r.Amount.String()
		}
		err := out.Write([]string{
			csvID(int64(r.Line)), inert(r.LegalNumber), inert(r.ExternalID), inert(string(r.Type)),
			r.IssueDate.String(), r.DueDate.String(), inert(r.TaxID), inert(r.BusinessName),
			amount, inert(r.Currency), inert(r.AuthCode),
			inert(string(r.Outcome)), inert(r.ReasonCode), inert(r.Reason), inert(r.Fix),
			csvID(r.ReceivableID), csvID(r.AccountID), inert(r.CVU), inert(r.Alias), strconv.FormatBool(r.DryRun),
		})
		if err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func csvID(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

var formulaStart = regexp.MustCompile(`^[\pZ\p{Cf}"]*[-=+@－＝＋＠]`)

// inert keeps a spreadsheet from running s. One set up for Argentina splits
// lines at semicolons, quoted or not, so a cell can also start after each of those.
func inert(s string) string {
	s = plain(s)
	if s == "" || isAlphanumeric(s[0]) && !strings.Contains(s, ";") {
		return s
	}
	cells := strings.Split(s, ";")
	for i, cell := range cells {
		if formulaStart.MatchString(cell) {
			cells[i] = "'" + cell
		}
	}
	return strings.Join(cells, ";")
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z'
}

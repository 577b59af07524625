package bulk

import (
	"context"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// clientIndex is every client of the company. No documented filter finds a client by its code.
type clientIndex struct {
	byID  map[int64]*maxpay.ClientRecord
	byKey map[buyerKey][]*maxpay.ClientRecord
	// byLooseCode and byName have only the clients that have a code.
	byLooseCode, byName map[string][]*maxpay.ClientRecord
	// branched has the tax ids that have a branch.
	branched map[string]bool
	// paddedLength is that of the longest code that starts with a zero.
	paddedLength int
	// complete says that no client is missing.
	complete bool
}

func (s *session) readClientIndex(ctx context.Context) *clientIndex {
	index := &clientIndex{
		byID: map[int64]*maxpay.ClientRecord{}, byKey: map[buyerKey][]*maxpay.ClientRecord{},
		byLooseCode: map[string][]*maxpay.ClientRecord{}, byName: map[string][]*maxpay.ClientRecord{},
		branched: map[string]bool{},
	}
	for c, err := range s.client.Clients.List(ctx, maxpay.ClientFilter{}) {
		if err != nil {
			s.stopOnError(ignoreIncomplete(err))
			return index
		}
		index.add(c)
	}
	index.complete = true
	return index
}

func (index *clientIndex) add(c *maxpay.ClientRecord) {
	index.byID[c.ID] = c
	key := keyOfClient(c)
	index.byKey[key] = append(index.byKey[key], c)
	if c.BranchExternalCode != "" {
		index.branched[c.TaxID] = true
	}
	if c.ExternalID == "" {
		return
	}
	if strings.HasPrefix(c.ExternalID, "0") {
		index.paddedLength = max(index.paddedLength, len(c.ExternalID))
	}
	code := looseCode(c.ExternalID)
	index.byLooseCode[code] = append(index.byLooseCode[code], c)
	if name := foldName(c.BusinessName); name != "" {
		index.byName[name] = append(index.byName[name], c)
	}
}

// withCode returns the clients that have exactly this code.
func (index *clientIndex) withCode(code string) []*maxpay.ClientRecord {
	return xslices.Filter(index.byLooseCode[looseCode(code)], func(c *maxpay.ClientRecord) bool { return c.ExternalID == code })
}

var numberSeparators = strings.NewReplacer(".", "", ",", "")

// looseCode is the same for codes that a spreadsheet or a typist may turn into each other: 001234, 1234 and 1.234; ab1 and AB1.
func looseCode(code string) string {
	if isNumeric(code) {
		return strings.TrimLeft(numberSeparators.Replace(code), "0")
	}
	return strings.ToUpper(code)
}

func isNumeric(code string) bool { return strings.Trim(code, "0123456789.,") == "" }

// mayHaveLostZeros reports whether a code looks as a spreadsheet leaves one that it has taken for a number.
func mayHaveLostZeros(code string) bool { return isNumeric(code) && !strings.HasPrefix(code, "0") }

// foldName keeps a name's letters and digits, so that "Almacén S.R.L." is "ALMACEN SRL".
func foldName(name string) string {
	var folded strings.Builder
	for _, r := range norm.NFD.String(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			folded.WriteRune(unicode.ToLower(r))
		}
	}
	return folded.String()
}

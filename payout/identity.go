package payout

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A payment with no ID is sent under the external id RUN/RECIPIENT/PLACE, such as
// mayo-2026/molino.del.sur/2. It is a stored format: every later release must give the same one.

// runName makes the spellings of a name equal, whatever their case, accents and punctuation.
func runName(name string) string {
	var plain strings.Builder
	for _, r := range norm.NFD.String(name) {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case unicode.In(r, unicode.Letter, unicode.Digit):
			plain.WriteRune(unicode.ToLower(r))
		default:
			plain.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(plain.String()), "-")
}

func runPrefix(run string) string { return runName(run) + "/" }

func recipientPrefix(run string, p Payment) string {
	return runPrefix(run) + strings.ToLower(p.Recipient()) + "/"
}

func placeID(recipientPrefix string, place int) string { return recipientPrefix + strconv.Itoa(place) }

// prefixOf undoes placeID.
func prefixOf(externalID string) string { return externalID[:strings.LastIndex(externalID, "/")+1] }

var placeIDForm = regexp.MustCompile(`^([\pL\pN-]+)/[a-z0-9.-]{6,22}/[0-9]+$`)

// runOf returns the run's name in an external id that placeID made.
func runOf(externalID string) (run string, isPlaceID bool) {
	parts := placeIDForm.FindStringSubmatch(externalID)
	if parts == nil {
		return "", false
	}
	return parts[1], true
}

// looseName is equal for the external ids that one row may have had: an id's spellings, or a recipient's places in a run.
func looseName(externalID string) string {
	if _, isPlaceID := runOf(externalID); isPlaceID {
		return prefixOf(externalID)
	}
	return looseID(externalID)
}

// byContent is the order in which a recipient's rows take their places. It owes nothing to the order of the sheet.
func byContent(a, b *Row) int {
	p, q := a.Payment, b.Payment
	return cmp.Or(p.Amount.Cmp(q.Amount), p.Date.Cmp(q.Date), cmp.Compare(p.Description, q.Description), cmp.Compare(p.TaxID, q.TaxID), cmp.Compare(p.Name, q.Name))
}

var (
	wordOrNumber = regexp.MustCompile(`\pL+|[0-9]+`)
	zeroDecimals = regexp.MustCompile(`^([0-9]+)[.,]0+$`)
)

// looseID makes equal the ids that retyping or a spreadsheet turns into each other, such as OP-0071 and op 71.
func looseID(id string) string {
	id = zeroDecimals.ReplaceAllString(strings.TrimSpace(id), "$1")
	parts := wordOrNumber.FindAllString(strings.ToLower(id), -1)
	for i, part := range parts {
		parts[i] = cmp.Or(strings.TrimLeft(part, "0"), "0")
	}
	return strings.Join(parts, " ")
}

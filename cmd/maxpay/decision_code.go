package main

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// reviewCode is what a row of the review sheet carries back, so that a decision means what the
// person saw. Sheets outlive releases, so its text is a stored format:
//
//	R12:101_102:105:4f0a9c1e
//
// It has the cursor, the ids of each suggestion's documents, and a checksum of those, the server,
// the company and the deposit. The checksum is against accidents, such as the sandbox's sheet.
type reviewCode struct {
	// cursor is that of the last entry in the books when the sheet was written.
	cursor      int64
	suggestions [][]int64
}

func reviewCodeOf(d *reconcile.DepositResult, cursor int64) reviewCode {
	code := reviewCode{cursor: cursor}
	for _, suggestion := range d.Suggestions {
		ids := xslices.Map(suggestion.Documents, func(document reconcile.DocumentPart) int64 { return document.ID })
		code.suggestions = append(code.suggestions, ids)
	}
	return code
}

func (c reviewCode) format(client *maxpay.Client, depositID int64) string {
	parts := []string{"R" + strconv.FormatInt(c.cursor, 10)}
	for _, ids := range c.suggestions {
		texts := xslices.Map(ids, func(id int64) string { return strconv.FormatInt(id, 10) })
		parts = append(parts, strings.Join(texts, "_"))
	}
	body := strings.Join(parts, ":")
	checked := fmt.Appendf(nil, "%s\n%s\n%d\n%s", client.BaseURL(), client.Company(), depositID, body)
	return fmt.Sprintf("%s:%08x", body, crc32.ChecksumIEEE(checked))
}

// parseReviewCode accepts only a text that was written for this very deposit.
func parseReviewCode(text string, client *maxpay.Client, depositID int64) (code reviewCode, ok bool) {
	// What is not a number reads as another, and then the code does not give the text back.
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64)
		return n
	}
	parts := strings.Split(strings.TrimPrefix(text, "R"), ":")
	if len(parts) < 2 {
		return reviewCode{}, false
	}
	code.cursor = number(parts[0])
	for _, suggestion := range parts[1 : len(parts)-1] {
		code.suggestions = append(code.suggestions, xslices.Map(strings.Split(suggestion, "_"), number))
	}
	return code, code.format(client, depositID) == text
}

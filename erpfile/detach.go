package erpfile

import (
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// sharedTexts has one copy of each text that many documents repeat.
type sharedTexts map[string]string

// detach gives a document its own texts. As parts of their line, they would keep all of it in memory.
func (shared sharedTexts) detach(d *bulk.Document) {
	for _, text := range []*string{&d.LegalNumber, &d.ExternalID, &d.ParentLegalNumber, &d.Description, &d.AuthCode} {
		*text = strings.Clone(*text)
	}
	for _, text := range []*string{&d.TaxID, &d.BusinessName, &d.CustomerCode, &d.BranchCode, &d.BranchDescription, &d.BranchAddress, &d.Currency} {
		own, known := shared[*text]
		if !known {
			own = strings.Clone(*text)
			shared[own] = own
		}
		*text = own
	}
}

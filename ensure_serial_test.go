package maxpay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

func TestTwoDocumentsWithOneSerialAreNoDuplicate(t *testing.T) {
	const serial = "0001-00000005"
	for name, uploadedAs := range map[string]string{"an invoice and its credit note": "NCA-" + serial, "A and B of two buyers": "FB-" + serial} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				p := w.invoice()
				p.ExternalID, p.LegalNumber = "", serial
				holder, _, err := w.Receivables.Ensure(t.Context(), p)
				require.NoError(t, err)

				p.Amount = maxpay.MustParseAmount("100")
				doc := bulk.Document{Amount: p.Amount}
				if uploadedAs == "NCA-"+serial {
					p.Type, p.ParentID, doc.ParentLegalNumber = maxpay.CreditNote, holder.ID, serial
				} else {
					p.AccountID = seedAccount(w.fake, kioskTaxID)
				}
				doc.Type, doc.AccountID = p.Type, p.AccountID
				upload := func(legalNumber string) bulk.Row {
					doc.LegalNumber = legalNumber
					result, err := bulk.Upload(t.Context(), w.Client, []bulk.Document{doc}, bulk.Options{})
					require.NoError(t, err)
					return result.Rows[0]
				}

				// While it has no record of its own, the number's holder is in its way.
				assert.Equal(t, holder.ID, as[*maxpay.MismatchError](t, third(w.Receivables.Ensure(t.Context(), p))).Stored.(*maxpay.Receivable).ID)
				assert.Equal(t, bulk.Conflict, upload(serial).Outcome)

				stored := upload(uploadedAs)
				require.Equal(t, bulk.Created, stored.Outcome)
				found, _, err := w.Receivables.Ensure(t.Context(), p)
				require.NoError(t, err)
				assert.Equal(t, stored.ReceivableID, found.ID)
				again := upload(serial)
				assert.Equal(t, bulk.Unchanged, again.Outcome)
				assert.Equal(t, stored.ReceivableID, again.ReceivableID)
			})
		})
	}
}

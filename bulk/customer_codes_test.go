package bulk_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/bulk"
)

func byCode(d bulk.Document, code, name string) bulk.Document {
	d.TaxID, d.CustomerCode, d.BusinessName = "", code, name
	return d
}

func TestACodeNamesItsBuyerOnlyWhenThatIsSure(t *testing.T) {
	for _, c := range []struct{ code, name, branch, want, owner string }{
		{"A1", "", "", "created", "Almacén S.R.L."},
		{"A1", "Nombre de fantasía", "", "created", "Almacén S.R.L."},
		{"a1", "ALMACEN SRL", "", "created", "Almacén S.R.L."},
		{"A1", "Bazar", "", "rejected name-of-another", ""},
		{"Z9", "Nuevo", "", "rejected unknown-customer-code", ""},
		{"Z9", "Consumidor Final", "", "skipped no-buyer", ""},
		{"007", "", "", "created", "Bazar"},
		{"7", "BAZAR", "", "created", "Bazar"},
		{"7", "", "", "rejected unclear-customer-code", ""},
		{"7", "Nuevo", "", "rejected unclear-customer-code", ""},
		{"08", "", "", "created", "Con cero"},
		{"8", "", "", "rejected unclear-customer-code", ""},
		{"8", "Con cero", "", "created", "Con cero"},
		{"8", "Sin cero", "", "created", "Sin cero"},
		{"9", "", "", "created", "Corto"},
		{"9", "Nuevo", "", "rejected unclear-customer-code", ""},
		{"D", "", "", "rejected code-on-two-cuits", ""},
		{"C", "", "", "created", "Central"},
		{"C", "", "N", "created", "Norte"},
		{"CN", "", "", "created", "Norte"},
		{"CN", "", "S", "rejected code-of-other-branch", ""},
	} {
		t.Run(c.code+" "+c.name+" "+c.branch, func(t *testing.T) {
			inBubble(t, func(w world) {
				owners := map[int64]string{}
				for i, s := range [][2]string{{"A1", "Almacén S.R.L."}, {"007", "Bazar"}, {"08", "Con cero"}, {"8", "Sin cero"}, {"9", "Corto"}, {"D", "Uno"}, {"D", "Otro"}} {
					owners[w.codedAccount(s[0], taxID(i), "", s[1])] = s[1]
				}
				owners[w.codedAccount("C", kiosk, "", "Central")] = "Central"
				owners[w.codedAccount("CN", kiosk, "N", "Norte")] = "Norte"
				d := byCode(invoice("FA-0001-00000001", "10"), c.code, c.name)
				d.BranchCode = c.branch
				w.expect([]string{c.want}, d)
				owner := ""
				for _, r := range w.fake.Receivables() {
					owner += owners[r.AccountID]
				}
				assert.Equal(w, c.owner, owner)
			})
		})
	}
}

func TestARowByCodeIsMatchedAsOneByCUIT(t *testing.T) {
	annulled := with(invoice("FA-0004-00000013", "10"), func(d *bulk.Document) { d.Skip, d.Annulled = &bulk.Reason{Code: "annulled"}, true })
	docs := []bulk.Document{invoice("FA-0004-00000011", "10"), invoice("FA-0004-00000012", "11"), annulled, note("NCA-0004-00000001", "1", "4-11")}
	onEveryServer(t, func(w world) {
		account := w.codedAccount("101", kiosk, "", "Kiosco")
		for _, number := range []string{"0004-00000011", "FA-0004-00000012", "FA-0004-00000013"} {
			w.stored(account, number, 10_00, 0)
		}
		want := outcomes(w.upload(bulk.Options{DryRun: true}, docs...))
		assert.Equal(w, []string{"unchanged", "conflict stored-differently", "conflict annulled-and-stored", "created"}, want)
		var coded []bulk.Document
		for _, d := range docs {
			coded = append(coded, byCode(d, "101", ""))
		}
		result := w.expect(want, coded...)
		assert.Equal(w, kiosk, result.Rows[0].Document.TaxID)
		assert.Empty(w, coded[0].TaxID)
		w.expect([]string{"rejected unknown-customer-code", "rejected unknown-customer-code"}, byCode(docs[1], "5", ""), byCode(annulled, "5", ""))
	})
}

func TestOneDocumentUnderTwoCodes(t *testing.T) {
	inBubble(t, func(w world) {
		w.codedAccount("0101", kiosk, "", "Kiosco")
		w.codedAccount("0102", club, "", "Club")
		d := invoice("FA-0004-00000011", "10")
		w.expect([]string{"rejected repeated-differently", "rejected repeated-differently"}, byCode(d, "0101", ""), byCode(d, "0102", ""))
		w.upload(bulk.Options{}, byCode(d, "0101", ""), byCode(invoice("4-11", "10"), "101", "Kiosco"))
		assert.LessOrEqual(w, len(w.fake.Receivables()), 1)
	})
}

func TestACUITWinsOverACode(t *testing.T) {
	inBubble(t, func(w world) {
		w.codedAccount("101", club, "", "Club")
		result := w.expect([]string{"created"}, with(invoice("F-1", "10"), func(d *bulk.Document) { d.CustomerCode = "101" }))
		assert.Equal(w, 1, result.NewClients)
	})
}

func TestAListOfClientsWithAnUnreadableRowProvesNothing(t *testing.T) {
	inBubble(t, func(w world) {
		w.codedAccount("101", club, "", "Ilegible")
		w.codedAccount("101", kiosk, "", "Kiosco")
		client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
			resp, err := fake.RoundTrip(r)
			if err != nil || r.URL.Path != "/v1/clients" {
				return resp, err
			}
			body, err := io.ReadAll(resp.Body)
			body = bytes.ReplaceAll(body, []byte(`"Ilegible"`), []byte(`[1,2,3,45]`))
			resp.Body = io.NopCloser(bytes.NewReader(body))
			return resp, err
		})
		uploaded, err := bulk.Upload(w.Context(), client, []bulk.Document{byCode(invoice("F-1", "10"), "101", "")}, bulk.Options{})
		require.NoError(w, err)
		assert.Equal(w, []string{"notAttempted list-incomplete"}, outcomes(uploaded))
		ensured, err := bulk.EnsureCustomers(w.Context(), client, []bulk.Customer{customer("5", taxID(5))}, bulk.CustomerOptions{})
		require.NoError(w, err)
		assert.Equal(w, []string{"notAttempted list-incomplete"}, customerOutcomes(ensured))
	})
}

package maxpaytest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestDepositsReversalsAndTaxesFromGoAndOverControlRoutes(t *testing.T) {
	for name, play := range map[string]func(t *testing.T, fake *maxpaytest.Server){
		"Go": func(t *testing.T, fake *maxpaytest.Server) {
			deposit, err := fake.Pay(maxpaytest.Payment{AccountID: 3001, Amount: 100_00, Text: "FAC 12", Payer: maxpaytest.CounterParty{TaxID: "20111111112"}})
			require.NoError(t, err)
			tax, err := fake.Tax(3001, "TAX_DEBIT", 60)
			require.NoError(t, err)
			_, err = fake.Reverse(deposit.ID)
			require.NoError(t, err)
			for _, id := range []int64{deposit.ID, tax.ID, 1} {
				_, err = fake.Reverse(id)
				assert.Error(t, err)
			}
			_, err = fake.Tax(3001, "DEPOSIT", 60)
			assert.ErrorContains(t, err, "TAX_DEBIT")
		},
		"control routes": func(t *testing.T, fake *maxpaytest.Server) {
			post := func(route, body string) int {
				resp, err := fake.HTTPClient().Post(strings.TrimSuffix(fake.URL(), "/v1")+"/_mock/"+route, "application/json", strings.NewReader(body))
				require.NoError(t, err)
				defer resp.Body.Close()
				return resp.StatusCode
			}
			assert.Equal(t, http.StatusCreated, post("deposits", `{"receivableAccountId":3001,"amount":100,"detail":"FAC 12","counterParty":{"taxId":"20111111112"}}`))
			assert.Equal(t, http.StatusCreated, post("taxes", `{"receivableAccountId":3001,"amount":0.60,"operationType":"TAX_DEBIT"}`))
			assert.Equal(t, http.StatusCreated, post("reversals", `{"movementId":50001}`))
			assert.Equal(t, http.StatusUnprocessableEntity, post("reversals", `{"movementId":50001}`))
			assert.Equal(t, http.StatusBadRequest, post("taxes", `{"receivableAccountId":3001,"amount":1}`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			client, fake := maxpaytest.Start(t)
			fake.SeedAccount(maxpaytest.Account{ClientID: fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"}).ID})
			play(t, fake)

			var got []string
			for m, err := range client.Accounts.Movements(t.Context(), 3001, maxpay.MovementFilter{}) {
				require.NoError(t, err)
				got = append(got, fmt.Sprintln(m.Operation, m.Type, m.Amount, m.BalanceAfter, m.OriginalMovementID, m.RollbackMovementID, m.CounterParty.TaxID, m.Detail))
			}
			assert.Equal(t, []string{
				"ROLLBACK DEBIT 100.00 -0.60 50001 0 20111111112 Reversa de transferencia\n",
				"TAX_DEBIT DEBIT 0.60 99.40 0 0  Impuesto\n",
				"DEPOSIT CREDIT 100.00 100.00 0 50003 20111111112 FAC 12\n",
			}, got)
		})
	}
}

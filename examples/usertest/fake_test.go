package usertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/examples/usertest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// The fake keeps state, so a test can ask what ended up stored.
func TestBillWithTheFake(t *testing.T) {
	client, fake := maxpaytest.Start(t)
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})
	total := maxpay.MustParseAmount("45000.00")

	fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.DropAfter}) // stored, but the reply is lost
	first, err := usertest.Bill(t.Context(), client, account.ID, "0001-00012345", total)
	require.NoError(t, err)

	fake.Advance(25 * time.Hour) // the server forgets the key
	again, err := usertest.Bill(t.Context(), client, account.ID, "0001-00012345", total)
	require.NoError(t, err)

	assert.Equal(t, first, again)
	stored := fake.Receivables()
	require.Len(t, stored, 1)
	assert.Equal(t, maxpaytest.Cents(45000_00), stored[0].Amount)
}

func TestBillOnEveryKindOfServer(t *testing.T) {
	for _, b := range maxpaytest.Behaviors() {
		t.Run(b.Name, func(t *testing.T) {
			client, fake := maxpaytest.Start(t, maxpaytest.WithBehavior(b.Behavior))
			kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
			account := fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})

			_, err := usertest.Bill(t.Context(), client, account.ID, "0001-00012345", maxpay.MustParseAmount("45000.00"))

			require.NoError(t, err)
			assert.Len(t, fake.Receivables(), 1)
		})
	}
}

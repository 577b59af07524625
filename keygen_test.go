package maxpay_test

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// The digest was computed with Python's uuid.uuid5.
func TestKeyIsAStoredFormat(t *testing.T) {
	const prefix = "erp-distribuidora-demo-fac-"
	for id, want := range map[string]string{
		"202605-00012345":        "202605-00012345",
		"A/1:b_c":                "A/1:b_c",
		"Ñ 1\r\n":                "%C3%91%201%0D%0A",
		"50%~r=1":                "50%25%7Er=1",
		strings.Repeat("x", 228): strings.Repeat("x", 228),
		strings.Repeat("x", 229): strings.Repeat("x", 189) + "~h=393e1884-7be3-5dc0-aa42-ce76a964ce9f",
	} {
		key, err := maxpay.Key("distribuidora-demo", "fac", id)
		require.NoError(t, err)
		assert.Equal(t, prefix+want, key)
	}
}

func TestKeyRefusesWhatCouldCollide(t *testing.T) {
	for field, args := range map[string][3]string{"company": {"", "fac", "1"}, "resource": {"demo", "fac-a", "1"}, "externalId": {"demo", "fac", ""}} {
		_, err := maxpay.Key(args[0], args[1], args[2])
		assert.Equal(t, field, as[*maxpay.ValidationError](t, err).Field)
	}
}

// Identifiers are built from the pieces that a careless format would confuse.
func TestKeysNeverCollide(t *testing.T) {
	pieces := []string{"a", "A", "-", " ", "%", "20", "%20", "~", "~k=", "~r=1", "ñ", "n\u0303", "\n", "1", "fac-", strings.Repeat("x", 120)}
	random := rand.New(rand.NewPCG(3, 4))
	type operation struct {
		typ      maxpay.ReceivableType
		external bool
		id       string
		revision int
	}
	inBubble(t, func(t *testing.T, w world) {
		var key string
		c := w.with(t, func(c *maxpay.Config) {
			c.Journal, c.OnAttempt = nil, func(a maxpay.Attempt) { key = cmp.Or(a.Key, key) }
		})
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 422, Times: -1}) // so that no look-up finds anything
		owners := map[string]operation{}
		for range 5000 {
			op := operation{[]maxpay.ReceivableType{maxpay.Invoice, maxpay.Debt}[random.IntN(2)], random.IntN(2) == 0, "i", random.IntN(2)}
			for range random.IntN(5) {
				op.id += pieces[random.IntN(len(pieces))]
			}
			p := maxpay.ReceivableParams{AccountID: w.account, Type: op.typ, Amount: maxpay.MustParseAmount("1"), LegalNumber: op.id}
			if op.external {
				p.ExternalID, p.LegalNumber = op.id, ""
			}
			key = ""
			_, _ = c.Receivables.Create(t.Context(), p, maxpay.WithRevision(op.revision))
			require.Regexp(t, `^erp-[!-~]{1,251}$`, key)
			if owner, taken := owners[key]; taken {
				require.Equal(t, owner, op, key)
			}
			owners[key] = op
		}
	})
}

func TestEachChangeHasItsOwnKey(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		r, err := w.Receivables.Create(t.Context(), w.invoice())
		require.NoError(t, err)
		for _, status := range []maxpay.ReceivableStatus{maxpay.ReceivablePaid, maxpay.ReceivableExpired, maxpay.ReceivablePaid} {
			_, err := w.Receivables.SetStatus(t.Context(), r.ID, status)
			require.NoError(t, err)
			assert.EqualValues(t, status, w.fake.Receivables()[0].Status)
		}
	})
}

func TestCallersKeyIsNeitherReplacedNorLeaked(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		p := w.invoice()
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), p, maxpay.WithIdempotencyKey("mine"))))
		p.LegalNumber, p.ExternalID = "0001-00000002", "another"
		require.Error(t, as[*maxpay.IdempotencyKeyReuseError](t, third(w.Receivables.Ensure(t.Context(), p, maxpay.WithIdempotencyKey("mine")))))
		require.NoError(t, second(w.Clients.Create(t.Context(), kiosk)))

		var keys []string
		for _, r := range w.fake.Requests() {
			if r.Method != http.MethodGet || r.Key != "" {
				keys = append(keys, strings.Replace(r.Key, w.fake.Config().Company, "co", 1))
			}
		}
		assert.Equal(t, []string{"", "mine", "mine", "erp-co-cli-C-17"}, keys)
	})
}

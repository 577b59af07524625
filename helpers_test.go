package maxpay_test

import (
	"errors"
	"iter"
	"testing"
	"testing/synctest"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const kioskTaxID = "30712345671"

var kiosk = maxpay.ClientParams{ExternalID: "C-17", BusinessName: "Kiosco Sur", TaxID: kioskTaxID}

// world is a fake with one active account, and a client for it.
type world struct {
	*maxpay.Client
	fake    *maxpaytest.Server
	account int64
}

func newWorld(t *testing.T, opts ...maxpaytest.Option) world {
	c, fake := maxpaytest.Start(t, opts...)
	return world{c, fake, seedAccount(fake, "33710003330")}
}

func seedAccount(fake *maxpaytest.Server, taxID string) int64 {
	owner := fake.SeedClient(maxpaytest.Client{BusinessName: "Mayorista del Oeste SA", TaxID: taxID})
	return fake.SeedAccount(maxpaytest.Account{ClientID: owner.ID}).ID
}

// inBubble runs test on a fake clock, with no socket.
func inBubble(t *testing.T, test func(*testing.T, world), opts ...maxpaytest.Option) {
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t, append(opts, maxpaytest.WithoutSocket())...)) })
}

// underEachBehavior runs test once for each answer that the API's documentation leaves open.
func underEachBehavior(t *testing.T, test func(*testing.T, world, maxpaytest.Behavior), opts ...maxpaytest.Option) {
	for _, b := range maxpaytest.Behaviors() {
		t.Run(b.Name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) { test(t, w, b.Behavior) }, append(opts, maxpaytest.WithBehavior(b.Behavior))...)
		})
	}
}

func (w world) with(t *testing.T, change func(*maxpay.Config)) *maxpay.Client {
	cfg := w.fake.Config()
	change(&cfg)
	c, err := maxpay.New(cfg)
	require.NoError(t, err)
	return c
}

func (w world) invoice() maxpay.ReceivableParams {
	return maxpay.ReceivableParams{
		ExternalID: "202605-00012345", AccountID: w.account, Type: maxpay.Invoice,
		Amount: maxpay.MustParseAmount("45000.00"), LegalNumber: "0001-00012345",
	}
}

func (w world) requests(method, path string) (matching []maxpaytest.Request) {
	for _, r := range w.fake.Requests() {
		if r.Method == method && r.Path == path {
			matching = append(matching, r)
		}
	}
	return matching
}

// mocked returns a client whose login works, and whose other requests get responder.
func mocked(t *testing.T, responder httpmock.Responder) (*maxpay.Client, *httpmock.MockTransport) {
	mock := httpmock.NewMockTransport()
	mock.RegisterResponder("POST", "/v1/auth/login", maxpaytest.LoginResponder())
	mock.RegisterNoResponder(responder)
	fake := maxpaytest.New()
	defer fake.Close()
	cfg := fake.Config()
	cfg.HTTPClient.Transport, cfg.MaxAttempts = mock, 2
	c, err := maxpay.New(cfg)
	require.NoError(t, err)
	return c, mock
}

func as[E error](t *testing.T, err error) E {
	t.Helper()
	e, ok := errors.AsType[E](err)
	require.True(t, ok, "got %v", err)
	return e
}

func drain[T any](rows iter.Seq2[T, error]) (all []T, err error) {
	for row, err := range rows {
		if err != nil {
			return all, err
		}
		all = append(all, row)
	}
	return all, nil
}

func second[T any](_ T, err error) error { return err }

func third[T any](_ T, _ bool, err error) error { return err }

func isUnknown(err error) bool { return errors.Is(err, maxpay.ErrOutcomeUnknown) }

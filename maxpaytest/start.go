package maxpaytest

import (
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// testCompany is part of every key, which tests may match.
const testCompany = "distribuidora-demo"

// TB is the part of testing.TB that [Start] needs.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Start runs a fake on loopback until the test ends, and returns a client for it.
func Start(t TB, opts ...Option) (*maxpay.Client, *Server) {
	t.Helper()
	s := New(opts...)
	t.Cleanup(s.Close)
	if !s.noSocket {
		if err := s.Listen(); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return s.Client(), s
}

// Config returns settings that reach the fake, with its current credentials and
// its clock, and a backoff of milliseconds. Change what you need and pass it to [maxpay.New].
//
// All the clients of one fake share a journal in memory, as restarted processes
// would share a file. Set Journal to nil for none.
func (s *Server) Config() maxpay.Config {
	id, secret := s.Credentials()
	return maxpay.Config{
		BaseURL: s.URL(), ClientID: id, ClientSecret: secret, Company: testCompany,
		HTTPClient: s.HTTPClient(), Now: s.Now, Journal: &s.journal,
		MinBackoff: time.Millisecond, MaxBackoff: 5 * time.Millisecond,
	}
}

// Client returns a new client made from [Server.Config]. Like a restarted
// process, it shares only the journal with earlier ones.
func (s *Server) Client() *maxpay.Client {
	client, err := maxpay.New(s.Config())
	if err != nil {
		panic("maxpaytest: the SDK refused the fake's own settings: " + err.Error())
	}
	return client
}

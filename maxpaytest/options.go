package maxpaytest

import "time"

// An Option configures [New] or [Start].
type Option func(*Server)

// options do not change once New has returned, so they are read without the lock.
type options struct {
	behavior          Behavior
	http2             bool
	noSocket          bool
	port              int
	latency           time.Duration
	tokenLifetime     time.Duration
	scopes            []string
	provisioningDelay time.Duration
	transferDelay     time.Duration
	openingBalance    Cents
	batchItemTime     time.Duration
	batchLimit        int
	noBatches         bool
	noRequestLog      bool
}

// WithBehavior selects the answers that Max Pay's documentation leaves open.
func WithBehavior(b Behavior) Option { return func(s *Server) { s.behavior = b } }

// WithHTTP2 makes the socket speak HTTP/2 over TLS, with a certificate that [Server.HTTPClient] trusts.
func WithHTTP2() Option { return func(s *Server) { s.http2 = true } }

// WithoutSocket makes [Start] connect its client in process, as testing/synctest needs.
func WithoutSocket() Option { return func(s *Server) { s.noSocket = true } }

// WithPort makes [Server.Listen] use this loopback port instead of a free one.
func WithPort(port int) Option { return func(s *Server) { s.port = port } }

// WithStartTime starts the fake's clock at t instead of the present.
func WithStartTime(t time.Time) Option {
	return func(s *Server) { s.offset.Store(int64(time.Until(t))) }
}

// WithLatency delays every reply by d of real time. A write is applied first,
// and counts as in flight meanwhile.
func WithLatency(d time.Duration) Option { return func(s *Server) { s.latency = d } }

// WithRateLimit calls [Server.SetRateLimit] at the start.
func WithRateLimit(perSecond float64, burst int) Option {
	return func(s *Server) { s.SetRateLimit(perSecond, burst) }
}

// WithChaos calls [Server.SetChaos] at the start.
func WithChaos(c Chaos) Option { return func(s *Server) { s.SetChaos(c) } }

// WithTokenLifetime sets how long a login lasts. The default is 12 hours.
func WithTokenLifetime(d time.Duration) Option { return func(s *Server) { s.tokenLifetime = d } }

// WithScopes grants only these scopes, such as "receivables:read". The default is all of them.
func WithScopes(scopes ...string) Option { return func(s *Server) { s.scopes = scopes } }

// WithProvisioningDelay keeps a new account PROVISIONING for d. By default the
// create reply says PROVISIONING and the next request finds it ACTIVE.
func WithProvisioningDelay(d time.Duration) Option {
	return func(s *Server) { s.provisioningDelay = d }
}

// WithTransferDelay keeps a new transfer PENDING, and so cancellable, for d. By
// default the create reply says PENDING and the next request finds it COMPLETED.
func WithTransferDelay(d time.Duration) Option { return func(s *Server) { s.transferDelay = d } }

// WithBalance sets the MAIN current account's opening balance. The default is a million million pesos.
func WithBalance(balance Cents) Option { return func(s *Server) { s.openingBalance = balance } }

// WithBatchSpeed works batches one after another at this many items a second. Zero, the default, is instant.
func WithBatchSpeed(itemsPerSecond float64) Option {
	return func(s *Server) {
		s.batchItemTime = 0
		if itemsPerSecond > 0 {
			s.batchItemTime = time.Duration(float64(time.Second) / itemsPerSecond)
		}
	}
}

// WithBatchLimit sets the most items in a batch. The default is 500, or 100 with [Behavior.SmallBatches].
func WithBatchLimit(items int) Option { return func(s *Server) { s.batchLimit = items } }

// WithoutBatches makes the endpoint for batches of receivables answer 404.
func WithoutBatches() Option { return func(s *Server) { s.noBatches = true } }

// WithoutRequestLog leaves [Server.Requests] empty, to save memory in large runs. [Server.Stats] still counts.
func WithoutRequestLog() Option { return func(s *Server) { s.noRequestLog = true } }

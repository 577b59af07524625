package simulation

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// oddReplies are the faults that maxpaytest.Chaos does not draw.
var oddReplies = []maxpaytest.Fault{
	{Status: http.StatusTooManyRequests},
	{Status: http.StatusUnauthorized},
	{Status: http.StatusRequestTimeout},
	{Status: http.StatusForbidden, Body: "<html>blocked</html>"},
	{Kind: maxpaytest.FailAfter, Status: http.StatusOK, Body: "<html>maintenance</html>"},
	{Kind: maxpaytest.FailAfter, Status: http.StatusCreated, Body: "{}"},
	{Kind: maxpaytest.DropAfter},
}

func (m *maxpayAPI) disturb() {
	w, dice := m.w, m.w.dice
	m.SetChaos(maxpaytest.Chaos{Seed: dice.Uint64(), Rate: pick(dice, 0, 0.1, 0.3, 0.6), Kinds: maxpaytest.FaultKinds()})
	switch dice.IntN(12) {
	case 0, 1, 2:
		f := pick(dice, oddReplies...)
		f.Method, f.Skip, f.Times = http.MethodPost, dice.IntN(2), pick(dice, 1, 2, -1)
		m.Inject(f)
	case 3:
		hold := pick(dice, m.HoldRequest, m.HoldReply)(http.MethodPost, "")
		w.after(upTo(dice, pick(dice, time.Second, 2*time.Minute)), func() {
			select {
			case <-hold.Reached():
				w.event("request held")
			default:
			}
			hold.Release()
		})
	case 4:
		m.SetRateLimit(2, 1)
	case 5:
		w.after(upTo(dice, time.Second), func() {
			m.ExpireTokens()
			w.event("tokens expired")
		})
	case 6, 7: // the first copy may land after the refusal
		m.Inject(
			maxpaytest.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout},
			maxpaytest.Fault{Method: http.MethodPost, Status: http.StatusUnprocessableEntity},
		)
	case 8, 9: // the server may forget the key
		m.Inject(maxpaytest.Fault{Method: http.MethodPost, Kind: maxpaytest.FailAfter, Status: http.StatusInternalServerError})
	}
}

func (m *maxpayAPI) calm(r *round) {
	m.ClearFaults()
	m.SetRateLimit(0, 0)
	hasBatch := slices.ContainsFunc(r.calls, func(c *call) bool { return len(c.fillers) > 0 })
	if hasBatch || (r.faulty && m.behavior.LateAttempts) {
		time.Sleep(10 * time.Minute)
	}
}

func (m *maxpayAPI) countTraffic() {
	stats := m.Stats()
	m.w.count("requests", stats.Requests)
	m.w.count("rate limited", stats.RateLimited)
	m.w.count("reply replayed", stats.Replays)
	for _, r := range m.Requests() {
		if r.Fault != "" {
			m.w.count("fault "+string(r.Fault), 1)
		}
		if len(r.Created) == 0 {
			continue
		}
		switch {
		case r.Fault == maxpaytest.FailBefore:
			m.w.count("applied after the gateway gave up", 1)
		case m.forgotKeyOf(r):
			m.w.count("key forgotten", 1)
		case strings.HasSuffix(r.Path, "/batches"):
			m.w.count("batch applied", 1)
		}
	}
}

func expectedFaults() (names []string) {
	for _, kind := range maxpaytest.FaultKinds() {
		names = append(names, "maxpay: fault "+string(kind))
	}
	return append(names, "pix: no reply", "pix: status 401", "pix: status 422", "pix: status 503", "pix: status 504")
}

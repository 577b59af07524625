package rest

import "sync"

// mostOwed bounds the memory of a client whose failed calls are never made again.
const mostOwed = 10_000

// owedResends remembers the creates that had no attempt left for a resend under
// another key, so that the next call begins with it. Otherwise, with a MaxAttempts
// of 1, a failure that the server has stored would be replayed for a day.
type owedResends struct {
	mu       sync.Mutex
	failures map[sentWrite]error
}

type sentWrite struct{ key, body string }

func (o *owedResends) put(w Write, failure error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failures == nil || len(o.failures) >= mostOwed {
		o.failures = map[sentWrite]error{}
	}
	o.failures[sentWrite{w.Key, string(w.Body)}] = failure
}

// take returns the failure that w's last call ended with, if a resend is owed, and forgets it.
func (o *owedResends) take(w Write) error {
	sent := sentWrite{w.Key, string(w.Body)}
	o.mu.Lock()
	defer o.mu.Unlock()
	failure := o.failures[sent]
	delete(o.failures, sent)
	return failure
}

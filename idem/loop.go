package idem

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// loop runs a call's attempts on go-retryablehttp, as the RoundTripper under it.
// Each call has a client to itself, so that Backoff can see the call, and so that
// a failure does not close the idle connections of the shared transport.
type loop struct {
	call    call
	retrier retryablehttp.Client
	request retryablehttp.Request
}

var (
	// The retrier's request and reply are stand-ins: the call makes the real
	// ones. So http.Client never sees a redirect to follow.
	standIn      = &http.Request{URL: new(url.URL), Header: http.Header{}}
	standInReply = &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}

	loops = sync.Pool{New: func() any {
		l := new(loop)
		l.request.Request = new(http.Request)
		l.retrier.HTTPClient = &http.Client{Transport: l}
		l.retrier.CheckRetry = func(context.Context, *http.Response, error) (bool, error) { return l.call.again, nil }
		l.retrier.Backoff = func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return l.call.wait }
		return l
	}}
)

func (l *loop) run(ctx context.Context) {
	l.retrier.RetryMax = math.MaxInt // the call keeps the budget, since some attempts are free
	*l.request.Request = *standIn.WithContext(ctx)
	_, err := l.retrier.Do(&l.request) //nolint:bodyclose // the stand-in has none
	if l.call.again {
		l.call.stop(err, true) // the context ended during the backoff
	}
}

// RoundTrip implements [http.RoundTripper].
func (l *loop) RoundTrip(req *http.Request) (*http.Response, error) {
	l.call.step(req.Context())
	return standInReply, nil
}

// release keeps nothing of the call for the next one.
func (l *loop) release() {
	l.call, *l.request.Request = call{}, http.Request{}
	loops.Put(l)
}

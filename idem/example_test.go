package idem_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// Another API gets the same guarantees by saying where its key rides and how long it lasts.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("got key", r.Header.Get("Request-Key"))
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer server.Close()

	sender, err := idem.New(idem.Config{
		BaseURL: server.URL, KeyHeader: "Request-Key", Window: 2 * time.Hour,
		Judge: func(r *idem.Response) (idem.Verdict, error) { return idem.ByStatus, fmt.Errorf("status %d", r.Status) },

		MaxAttempts: 2, MinBackoff: time.Millisecond,
	})
	if err != nil {
		panic(err)
	}
	_, err = sender.Send(context.Background(), idem.Request{Method: http.MethodPost, Path: "/orders", Key: "order-7", Body: []byte(`{}`)})
	fmt.Println("unknown:", errors.Is(err, idem.ErrOutcomeUnknown))
	// Output:
	// got key order-7
	// got key order-7
	// unknown: true
}

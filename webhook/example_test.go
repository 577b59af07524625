package webhook_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/webhook"
)

func ExampleNewHandler() {
	dir, err := os.MkdirTemp("", "events")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	j, err := journal.Open(context.Background(), filepath.Join(dir, "maxpay.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer j.Close()

	cfg := webhook.Config{Secrets: []string{"whsec_example"}, Journal: j, Name: "collect"}
	handler, err := webhook.NewHandler(cfg, func(_ context.Context, e *webhook.Event) error {
		if e.Type != webhook.MovementCreated {
			return nil
		}
		movement, err := e.Movement()
		if err != nil {
			return err
		}
		fmt.Println(movement.Operation, movement.Amount)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}

	body := []byte(`{"id":"evt_1","type":"movement.created","data":{"movement":{"id":9,"operationType":"DEPOSIT","amount":45000}}}`)
	for range 2 {
		r := httptest.NewRequest(http.MethodPost, "/events", bytes.NewReader(body))
		r.Header.Set(webhook.SignatureHeader, webhook.Sign(body, "whsec_example", time.Now()))
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		fmt.Println(w.Code)
	}
	// Output:
	// DEPOSIT 45000.00
	// 200
	// 200
}

func ExampleParse() {
	cfg := webhook.Config{Secrets: []string{"whsec_example"}}
	body := []byte(`{"id":"evt_2","type":"settlement.completed","data":{"id":801}}`)

	e, err := webhook.Parse(body, webhook.Sign(body, "whsec_example", time.Now()), cfg)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Type, string(e.Data))

	_, err = webhook.Parse(body, webhook.Sign(body, "whsec_example", time.Now().Add(-time.Hour)), cfg)
	fmt.Println(errors.Is(err, webhook.ErrOutsideTolerance))
	// Output:
	// settlement.completed {"id":801}
	// true
}

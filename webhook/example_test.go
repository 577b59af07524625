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

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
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

	secret, mux := "whsec_example", http.NewServeMux()

	cfg := webhook.Config{Secrets: []string{secret}, Journal: j, Name: "collect"}
	handler, err := webhook.NewHandler(cfg, func(_ context.Context, e *webhook.Event) error {
		if e.Type != webhook.MovementCreated {
			return nil // an error would bring the event back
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
	mux.Handle("/maxpay/events", handler)

	fmt.Println(sendDeposit(mux, "/maxpay/events", secret))
	fmt.Println(sendDeposit(mux, "/maxpay/events", secret))
	// Output:
	// DEPOSIT 45000.00
	// 200
	// 200
}

// sendDeposit delivers an event as Max Pay would, and returns the answer's status.
func sendDeposit(handler http.Handler, path, secret string) int {
	body := []byte(`{"id":"evt_1","type":"movement.created","data":{"movement":{"id":9,"operationType":"DEPOSIT","amount":45000}}}`)
	r := httptest.NewRequest(http.MethodPost, path, bytes.NewReader(body))
	r.Header.Set(webhook.SignatureHeader, webhook.Sign(body, secret, time.Now()))
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w.Code
}

func Example_register() {
	ctx, client := context.Background(), maxpaytest.New().Client()

	endpoint, created, err := client.Webhooks.Ensure(ctx, maxpay.WebhookParams{
		URL:    "https://erp.example/maxpay/events",
		Events: []string{webhook.MovementCreated},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(created, endpoint.Secret != "")
	// Output: true true
}

// readSecrets stands for your secrets manager.
func readSecrets(_ context.Context, name string) ([]string, error) {
	return []string{"whsec_" + name}, nil
}

func ExampleNewHandler_rotation() {
	cfg := webhook.Config{
		SecretsFunc: func(ctx context.Context) ([]string, error) {
			return readSecrets(ctx, "maxpay") // your secrets manager
		},
	}
	handler, err := webhook.NewHandler(cfg, func(context.Context, *webhook.Event) error { return nil })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sendDeposit(handler, "/maxpay/events", "whsec_maxpay"))
	// Output: 200
}

func ExampleNewHandler_tenants() {
	j, mux := &idem.MemoryJournal{}, http.NewServeMux()
	collect := func(_ context.Context, tenant string, e *webhook.Event) error {
		fmt.Println(tenant, "got", e.ID)
		return nil
	}

	for _, tenant := range []string{"norte", "sur"} {
		cfg := webhook.Config{
			SecretsFunc: func(ctx context.Context) ([]string, error) { return readSecrets(ctx, tenant) },
			Journal:     j,
			Name:        "collect/" + tenant,
		}
		handler, err := webhook.NewHandler(cfg, func(ctx context.Context, e *webhook.Event) error {
			return collect(ctx, tenant, e)
		})
		if err != nil {
			log.Fatal(err)
		}
		mux.Handle("/maxpay/events/"+tenant, handler)
	}

	fmt.Println(sendDeposit(mux, "/maxpay/events/norte", "whsec_norte"))
	fmt.Println(sendDeposit(mux, "/maxpay/events/sur", "whsec_norte"))
	fmt.Println(sendDeposit(mux, "/maxpay/events/sur", "whsec_sur"))
	// Output:
	// norte got evt_1
	// 200
	// 401
	// sur got evt_1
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

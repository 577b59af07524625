package main

import (
	"context"
	"fmt"
	"net/http"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/reconcile"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// collect handles deposits as they arrive, and catches up on those that came while
// the program was down. A real program also calls Run every day.
func collect(ctx context.Context, mux *http.ServeMux, client *maxpay.Client, books *journal.Journal, secret string) (*reconcile.Reconciler, error) {
	reconciler, err := reconcile.New(reconcile.Config{Client: client, Journal: books})
	if err != nil {
		return nil, err
	}
	handler, err := webhook.NewHandler(webhook.Config{Secrets: []string{secret}}, reconciler.HandleEvent)
	if err != nil {
		return nil, err
	}
	mux.Handle("/events", handler)
	_, err = reconciler.Run(ctx, reconcile.Options{})
	return reconciler, err
}

// printReceipts stands for the ERP, which stores each receipt and its cursor in one transaction.
func printReceipts(ctx context.Context, reconciler *reconcile.Reconciler, cursor int64) (next int64, err error) {
	entries, err := reconciler.Entries(ctx, cursor, 100)
	for _, entry := range entries {
		fmt.Printf("receipt %d of %s: %s\n", entry.Cursor, entry.Customer.Name, entry.Rule.Words().English)
		for _, document := range entry.Documents {
			fmt.Println(" ", document.LegalNumber, document.Amount)
		}
		cursor = entry.Cursor
	}
	return cursor, err
}

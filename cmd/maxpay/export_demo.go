package main

import (
	"context"
	"errors"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// fillDemo gives a fake something of each kind to export: the sample file, a settled deposit and a transfer.
func fillDemo(ctx context.Context, fake *maxpaytest.Server) error {
	client := fake.Client()
	if err := uploadSample(ctx, client, demoFile); err != nil {
		return err
	}
	paid := fake.Accounts()[0]
	_, depositErr := fake.Deposit(paid.ID, paid.PendingAmount)
	_, settleErr := fake.Settle(paid.ID)
	_, _, transferErr := client.Transfers.Ensure(ctx, maxpay.TransferParams{
		ExternalID: "OP-1", SourceAccountID: fake.CurrentAccounts()[0].ID, Amount: maxpay.MustParseAmount("15000"),
		Destination: maxpay.Destination{Alias: "proveedor.demo", CounterParty: maxpay.Payee{Name: "Proveedor Demo SA", TaxID: "30712345671"}},
	})
	return errors.Join(depositErr, settleErr, transferErr)
}

package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	maxpay "github.com/maxpaygo/maxpay-go"
)

type payment struct {
	Tenant          string
	SourceAccountID int64
	SupplierAlias   string
	Amount          maxpay.Amount
}

type paymentJob struct {
	ID int64 `json:"id"`
}

func (paymentJob) Kind() string { return "maxpay_payment" }

// addPayment writes a payment and its job in the caller's transaction, so both exist or neither does.
func (e *erp) addPayment(ctx context.Context, tx pgx.Tx, p payment) error {
	var id int64
	err := tx.QueryRow(ctx, `
		INSERT INTO payments (tenant, source_account_id, supplier_alias, amount)
		VALUES ($1, $2, $3, $4) RETURNING id`,
		p.Tenant, p.SourceAccountID, p.SupplierAlias, p.Amount).Scan(&id)
	if err != nil {
		return err
	}
	return e.enqueue(ctx, tx, p.Tenant, row{payments, id}, paymentJob{id})
}

func (e *erp) sendPayment(ctx context.Context, job *river.Job[paymentJob]) error {
	id := job.Args.ID
	// Only the external id tells a repeat from a new payment, so it comes from the row and never from the job.
	params := maxpay.TransferParams{ExternalID: fmt.Sprint("payment-", id)}
	err := e.pool.QueryRow(ctx, `SELECT source_account_id, supplier_alias, amount FROM payments WHERE id = $1`, id).
		Scan(&params.SourceAccountID, &params.Destination.Alias, &params.Amount)
	if err != nil {
		return err
	}
	return e.send(ctx, job.JobRow, row{payments, id}, func(client *maxpay.Client) (*int64, error) {
		transfer, _, err := client.Transfers.Ensure(ctx, params)
		if err != nil {
			return nil, err
		}
		return &transfer.ID, nil
	})
}

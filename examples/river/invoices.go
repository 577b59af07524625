package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	maxpay "github.com/maxpaygo/maxpay-go"
)

type invoice struct {
	Tenant      string
	AccountID   int64
	LegalNumber string
	Amount      maxpay.Amount
	IssueDate   maxpay.Date
	DueDate     maxpay.Date
}

type invoiceJob struct {
	ID int64 `json:"id"`
}

func (invoiceJob) Kind() string { return "maxpay_invoice" }

// addInvoice writes an invoice and its job in the caller's transaction, so both exist or neither does.
func (e *erp) addInvoice(ctx context.Context, tx pgx.Tx, in invoice) error {
	var id int64
	err := tx.QueryRow(ctx, `
		INSERT INTO invoices (tenant, account_id, legal_number, amount, issue_date, due_date)
		VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
		in.Tenant, in.AccountID, in.LegalNumber, in.Amount, in.IssueDate, in.DueDate).Scan(&id)
	if err != nil {
		return err
	}
	return e.enqueue(ctx, tx, in.Tenant, row{invoices, id}, invoiceJob{id})
}

func (e *erp) sendInvoice(ctx context.Context, job *river.Job[invoiceJob]) error {
	id := job.Args.ID
	params := maxpay.ReceivableParams{ExternalID: fmt.Sprint("invoice-", id), Type: maxpay.Invoice}
	err := e.pool.QueryRow(ctx, `SELECT account_id, legal_number, amount, issue_date, due_date FROM invoices WHERE id = $1`, id).
		Scan(&params.AccountID, &params.LegalNumber, &params.Amount, &params.IssueDate, &params.DueDate)
	if err != nil {
		return err
	}
	return e.send(ctx, job.JobRow, row{invoices, id}, func(client *maxpay.Client) (*int64, error) {
		receivable, _, err := client.Receivables.Ensure(ctx, params)
		if err != nil {
			return nil, err
		}
		return &receivable.ID, nil
	})
}

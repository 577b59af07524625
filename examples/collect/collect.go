package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"

	_ "modernc.org/sqlite" // stands in for the ERP's database

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// A deposit pays one invoice, and an invoice is paid by one deposit. A NULL invoice
// is a deposit that matched none, which a person has to look at.
const schema = `CREATE TABLE IF NOT EXISTS payments (movement_id INTEGER PRIMARY KEY, invoice_id INTEGER UNIQUE)`

// collector marks an invoice as paid when a deposit of its amount reaches its account.
type collector struct {
	api *maxpay.Client
	db  *sql.DB
	out io.Writer
}

func openDatabase(ctx context.Context, path string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite takes one writer at a time
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// handle can be run again from any point, so it need not test e.MayHaveRun.
func (c *collector) handle(ctx context.Context, e *webhook.Event) error {
	if e.Type != webhook.MovementCreated {
		return nil
	}
	deposit, err := e.Movement()
	if err != nil {
		return err
	}
	if deposit.Operation != maxpay.OperationDeposit || deposit.AccountID == 0 {
		return nil
	}

	// The choice is stored before the invoice is marked. If it were made anew after a
	// crash, the first invoice would be paid already, and the next of that amount would match.
	id, err := c.chosen(ctx, deposit)
	if errors.Is(err, sql.ErrNoRows) {
		id, err = c.choose(ctx, deposit)
	}
	if err != nil {
		return err
	}
	if id == 0 {
		fmt.Fprintf(c.out, "deposit of %s matches no invoice\n", deposit.Amount)
		return nil
	}

	invoice, err := c.api.Receivables.Get(ctx, id)
	if err != nil || !unpaid(invoice) {
		return err
	}
	if _, err := c.api.Receivables.SetStatus(ctx, id, maxpay.ReceivablePaid); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "deposit of %s pays invoice %s\n", deposit.Amount, invoice.LegalNumber)
	return nil
}

func (c *collector) chosen(ctx context.Context, deposit *maxpay.Movement) (invoiceID int64, err error) {
	err = c.db.QueryRowContext(ctx, `SELECT COALESCE(invoice_id, 0) FROM payments WHERE movement_id = ?`, deposit.ID).Scan(&invoiceID)
	return invoiceID, err
}

// choose stores the oldest unpaid invoice of the deposit's amount that no other deposit has taken, or none.
func (c *collector) choose(ctx context.Context, deposit *maxpay.Movement) (invoiceID int64, err error) {
	var candidates []*maxpay.Receivable
	for r, err := range c.api.Receivables.List(ctx, maxpay.ReceivableFilter{AccountID: deposit.AccountID}) {
		if err != nil {
			return 0, err
		}
		if r.Type == maxpay.Invoice && unpaid(r) && r.Amount == deposit.Amount && r.Currency == deposit.Currency {
			candidates = append(candidates, r)
		}
	}
	slices.SortFunc(candidates, func(a, b *maxpay.Receivable) int {
		return cmp.Or(a.CreationDate.Compare(b.CreationDate), cmp.Compare(a.ID, b.ID))
	})
	// The table's constraints keep the first insert that fits, and drop the rest.
	for _, r := range append(candidates, &maxpay.Receivable{}) {
		if _, err := c.db.ExecContext(ctx, `INSERT INTO payments VALUES (?, NULLIF(?, 0)) ON CONFLICT DO NOTHING`, deposit.ID, r.ID); err != nil {
			return 0, err
		}
	}
	return c.chosen(ctx, deposit)
}

func unpaid(r *maxpay.Receivable) bool {
	return r.Status == maxpay.ReceivablePending || r.Status == maxpay.ReceivableExpired
}

// Erpsync syncs a file's clients, accounts and invoices to Max Pay, twice, with
// no retry code of its own.
//
//	go run ./examples/erpsync [FILE]
//
// It uses the server named by the MAXPAY_* variables. With none set it uses a
// fake that loses a fifth of its replies, and then checks the fake's ledger.
// For credit notes, or for thousands of rows, use package bulk instead.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

//go:embed invoices.csv
var bundled []byte

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:], os.Getenv, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, getenv func(string) string, out io.Writer) error {
	invoices, err := read(args, out)
	if err != nil {
		return err
	}
	if getenv("MAXPAY_BASE_URL")+getenv("MAXPAY_CLIENT_ID")+getenv("MAXPAY_CLIENT_SECRET") != "" {
		cfg, err := maxpay.ConfigFromEnv(getenv)
		if err != nil {
			return err
		}
		return syncTwice(ctx, cfg, invoices, out)
	}

	fake := maxpaytest.New(maxpaytest.WithChaos(maxpaytest.Chaos{
		Seed: 1, Rate: 0.2, Kinds: []maxpaytest.FaultKind{maxpaytest.DropAfter},
	}))
	if err := fake.Listen(); err != nil {
		return err
	}
	defer fake.Close()
	if err := syncTwice(ctx, fake.Config(), invoices, out); err != nil {
		return err
	}
	return audit(fake, invoices, out)
}

func syncTwice(ctx context.Context, cfg maxpay.Config, invoices []*bulk.Document, out io.Writer) error {
	c, err := maxpay.New(cfg)
	if err != nil {
		return err
	}
	for pass := 1; pass <= 2; pass++ {
		created := 0
		for _, d := range invoices {
			isNew, err := syncInvoice(ctx, c, d)
			if errors.Is(err, maxpay.ErrOutcomeUnknown) {
				return fmt.Errorf("line %d may be stored; running again is safe: %w", d.Line, err)
			} else if err != nil {
				return fmt.Errorf("line %d: %w", d.Line, err)
			} else if isNew {
				created++
			}
		}
		fmt.Fprintf(out, "run %d: %d invoices created, %d already there\n", pass, created, len(invoices)-created)
	}
	return nil
}

func syncInvoice(ctx context.Context, c *maxpay.Client, d *bulk.Document) (created bool, err error) {
	accountID := d.AccountID
	if accountID == 0 {
		account, _, err := c.Accounts.EnsureForClient(ctx, maxpay.ClientParams{
			BusinessName: d.BusinessName, TaxID: d.TaxID, DocumentType: d.DocumentType, BranchExternalCode: d.BranchCode,
		})
		if err != nil {
			return false, err
		}
		accountID = account.ID
	}
	_, created, err = c.Receivables.Ensure(ctx, maxpay.ReceivableParams{
		ExternalID: d.ExternalID, LegalNumber: d.LegalNumber, AccountID: accountID,
		Type: d.Type, Amount: d.Amount, IssueDate: d.IssueDate, DueDate: d.DueDate,
	})
	return created, err
}

// read returns the file's invoices and debit notes, and says which rows it leaves out.
func read(args []string, out io.Writer) (invoices []*bulk.Document, err error) {
	var file *erpfile.File
	if len(args) > 0 {
		file, err = erpfile.Open(args[0], erpfile.Options{})
	} else {
		file, err = erpfile.Read(bytes.NewReader(bundled), erpfile.Options{})
	}
	if err != nil {
		return nil, err
	}
	for _, row := range bulk.Check(file.Documents, bulk.Options{}).Rows {
		switch d := row.Document; {
		case row.Outcome != bulk.NotAttempted:
			fmt.Fprintf(out, "line %d is left out: %q\n", d.Line, row.Reason.Text)
		case d.Type.Sign() < 0:
			fmt.Fprintf(out, "line %d is left out: maxpay upload handles credit notes\n", d.Line)
		default:
			invoices = append(invoices, d)
		}
	}
	return invoices, nil
}

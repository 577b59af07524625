// Payout pays a supplier once, though the job dies before it hears the answer
// and is run again after the key has expired, under new credentials.
//
// For a whole list of suppliers, see package payout.
//
//	go run ./examples/payout
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// pay is the whole job. It keeps nothing between runs but the journal.
func pay(ctx context.Context, cfg maxpay.Config, journalPath string) (string, error) {
	j, err := journal.Open(ctx, journalPath)
	if err != nil {
		return "", err
	}
	defer j.Close()
	cfg.Journal = j
	c, err := maxpay.New(cfg)
	if err != nil {
		return "", err
	}

	transfer, created, err := c.Transfers.Ensure(ctx, maxpay.TransferParams{
		ExternalID:      "OP-2026-00871", // the ERP's payment order
		SourceAccountID: maxpaytest.MainAccountID,
		Amount:          maxpay.MustParseAmount("1250000.00"),
		Destination:     maxpay.Destination{Alias: "molino.del.sur"},
	})
	switch {
	case errors.Is(err, maxpay.ErrUnsettled): // running again would say the same
		return "", fmt.Errorf("check with Max Pay, then use 'maxpay journal settle': %w", err)
	case errors.Is(err, maxpay.ErrOutcomeUnknown):
		return "it may have been paid; run the job again", nil
	case err != nil:
		return "", err
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	transfer, err = c.Transfers.Wait(ctx, transfer.ID)
	switch {
	case err != nil: // a *maxpay.TransferFailedError has the bank's reason
		return "", err
	case created:
		return fmt.Sprint("paid now; the transfer is ", transfer.Status), nil
	}
	return fmt.Sprint("paid earlier; the transfer is ", transfer.Status), nil
}

func run(out io.Writer) error {
	dir, err := os.MkdirTemp("", "payout")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fake := maxpaytest.New()
	defer fake.Close()

	// The first run is cut off just after the server has moved the money.
	doomed, crash := context.WithCancel(context.Background())
	defer crash()
	reply := fake.HoldReply("POST", "/v1/transfers")
	go func() {
		<-reply.Reached()
		crash()
	}()
	for n, ctx := range []context.Context{doomed, context.Background()} {
		answer, err := pay(ctx, fake.Config(), filepath.Join(dir, "journal.db"))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "run %d: %s\n", n+1, answer)
		reply.Release()
		fake.Advance(25 * time.Hour)
		fake.RotateCredentials()
	}
	fmt.Fprintln(out, "transfers in the fake's ledger:", len(fake.Transfers()))
	return nil
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// Command river is a small ERP with several tenants, which sends its invoices and
// supplier payments to Max Pay through River jobs. docs/queues.md explains it.
//
//	river migrate   creates the tables
//	river work      works jobs until it is interrupted; run as many as you like
//	river invoice   adds the invoice that standard input has as JSON
//	river pay       adds a payment in the same way
//
// It needs DATABASE_URL, MAXPAY_BASE_URL, ERP_TENANTS (names, with commas between
// them) and ERP_SECRETS, a directory with NAME.json for each tenant, which holds
// its clientId and clientSecret.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	maxpay "github.com/maxpaygo/maxpay-go"
)

var errUsage = errors.New("usage: river migrate|work|invoice|pay")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Getenv, os.Stdin)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, getenv func(string) string, stdin io.Reader) error {
	if len(args) != 1 {
		return errUsage
	}
	for _, name := range []string{"DATABASE_URL", "MAXPAY_BASE_URL", "ERP_TENANTS", "ERP_SECRETS"} {
		if getenv(name) == "" {
			return fmt.Errorf("set %s in the environment", name)
		}
	}
	pool, err := pgxpool.New(ctx, getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()

	var tenants []maxpay.Config
	for name := range strings.SplitSeq(getenv("ERP_TENANTS"), ",") {
		tenants = append(tenants, tenantConfig(strings.TrimSpace(name), getenv("MAXPAY_BASE_URL"), getenv("ERP_SECRETS")))
	}
	e, err := newERP(ctx, pool, tenants)
	if err != nil {
		return err
	}

	switch args[0] {
	case "migrate":
		return migrate(ctx, pool)
	case "work":
		return e.work(ctx)
	case "invoice":
		return addFromJSON(ctx, pool, stdin, e.addInvoice)
	case "pay":
		return addFromJSON(ctx, pool, stdin, e.addPayment)
	}
	return errUsage
}

// work runs jobs until ctx ends.
func (e *erp) work(ctx context.Context) error {
	if err := e.jobs.Start(ctx); err != nil {
		return err
	}
	<-e.jobs.Stopped()
	return nil
}

// addFromJSON stands for one of the ERP's own transactions, which would write more than this.
func addFromJSON[T any](ctx context.Context, pool *pgxpool.Pool, input io.Reader, add func(context.Context, pgx.Tx, T) error) error {
	var document T
	decoder := json.NewDecoder(input)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&document); err != nil {
		return fmt.Errorf("reading standard input: %w", err)
	}
	if decoder.More() {
		return errors.New("standard input must have one document")
	}
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return add(ctx, tx, document) })
}

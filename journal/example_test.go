package journal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// A job that runs twice pays once, though the server has forgotten the key by then.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "journal")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fake := maxpaytest.New()
	defer fake.Close()

	j, err := journal.Open(ctx, filepath.Join(dir, "maxpay-journal.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer j.Close()

	cfg := fake.Config()
	cfg.Journal = j
	client, err := maxpay.New(cfg)
	if err != nil {
		log.Fatal(err)
	}

	for range 2 {
		_, created, err := client.Transfers.Ensure(ctx, maxpay.TransferParams{
			ExternalID:      "OP-17",
			SourceAccountID: maxpaytest.MainAccountID,
			Amount:          maxpay.MustParseAmount("1500.00"),
			Destination:     maxpay.Destination{Alias: "molino.del.sur"},
		})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("paid now:", created)
		fake.Advance(48 * time.Hour)
	}
	// Output:
	// paid now: true
	// paid now: false
}

// An operator settles a transfer that a crash left in doubt.
func Example_settle() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "journal")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	j, err := journal.Open(ctx, filepath.Join(dir, "payments.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer j.Close()

	// A client writes this before it sends.
	id := idem.EntryID{Company: "demo", Key: "erp-demo-transfer-OP-17"}
	if _, err := j.Swap(ctx, idem.Entry{EntryID: id, State: idem.InDoubt, Operation: "POST /transfers"}); err != nil {
		log.Fatal(err)
	}

	entries, err := j.InDoubt(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range entries {
		fmt.Println(e.Operation, e.Key)
	}

	// The account's statement shows that it was paid, as transfer 123.
	fmt.Println(j.SettleApplied(ctx, id, []byte(`{"id":123}`)))
	fmt.Println(j.SettleNotApplied(ctx, id))
	// Output:
	// POST /transfers erp-demo-transfer-OP-17
	// <nil>
	// journal: key "erp-demo-transfer-OP-17" is already done: only an entry in doubt can be settled
}

package journal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal"
)

// An operator settles a transfer that a crash left in doubt.
func Example() {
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

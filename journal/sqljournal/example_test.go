package sqljournal_test

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// A service keeps the journal in the database that it already uses. Its main
// package imports a driver: here, github.com/jackc/pgx/v5/stdlib.
func ExampleOpen() {
	ctx := context.Background()
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	j, err := sqljournal.Open(ctx, db) // for maxpay.Config.Journal and reconcile.Config.Journal
	if err != nil {
		log.Fatal(err)
	}
	entries, err := j.InDoubt(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("operations in doubt:", len(entries))
}

func ExampleMigrations() {
	files, err := fs.ReadDir(sqljournal.Migrations(), ".")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		fmt.Println(file.Name())
	}
	// Output:
	// 0001_maxpay_journal.up.sql
	// 0002_maxpay_attempts.up.sql
	// 0003_maxpay_books.up.sql
}

package valuetest

import (
	"database/sql"
	"fmt"
	"log"

	maxpay "github.com/maxpaygo/maxpay-go"
)

func Example() {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE invoices (id INTEGER, total TEXT, due TEXT)"); err != nil {
		log.Fatal(err)
	}
	params := maxpay.ReceivableParams{Amount: amount("45000.00"), DueDate: date("2026-05-30")}

	_, err = db.Exec("INSERT INTO invoices (id, total, due) VALUES (1, $1, $2)", params.Amount, params.DueDate)
	if err != nil {
		log.Fatal(err)
	}
	var total maxpay.Amount
	var due maxpay.Date
	err = db.QueryRow("SELECT total, due FROM invoices WHERE id = 1").Scan(&total, &due)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(total, due)
	// Output: 45000.00 2026-05-30
}

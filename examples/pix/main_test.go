package main

func Example() {
	main()
	// Output:
	// with its reply lost: {"id":1}, done earlier: false
	// two hours later: {"id":1}, done earlier: true
	// with another amount, refused locally: true
	// requests: 2, withdrawals in the fake's ledger: 1
}

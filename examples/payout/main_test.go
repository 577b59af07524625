package main

func Example() {
	main()
	// Output:
	// run 1: it may have been paid; run the job again
	// run 2: paid earlier; the transfer is COMPLETED
	// transfers in the fake's ledger: 1
}

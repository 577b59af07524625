package main

func Example() {
	main()
	// Output:
	// stored as 100001
	// already stored as 100001
	// Ensure gives 100001 created: false
	// the server saw erp-distribuidora-demo-fac-202605-00012345
	// the server saw erp-distribuidora-demo-fac-202605-00012345
	// the server saw erp-distribuidora-demo-fac-202605-00012345
	// invoices on the server: 1
}

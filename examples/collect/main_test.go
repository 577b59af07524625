package main

func Example() {
	main()
	// Output:
	// delivery 1 was answered with 200
	// delivery 2 was answered with 200
	// 0001-00012345 45000.00 PAID
	// 0001-00012346 45000.00 PENDING
	// receipt 1 of Kiosco Sur: the documents add up to the deposit
	//   0001-00012345 45000.00
}

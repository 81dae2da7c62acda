package main

func Example() {
	main()
	// Output:
	// 0.2 s  the miner has 1 ore
	// 1.5 s  the miner has 2 ore
}

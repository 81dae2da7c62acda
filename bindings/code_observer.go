package bindings

// CodeWitness is a host.Witness that also learns what Lua runs, from the loading
// of the files on.
type CodeWitness interface {
	// Counters is asked once for each function that runs on a host, given the line
	// of each instruction, or 0 if it has none. Each instruction's runs are counted
	// in the slice that it returns, which must be as long as lines.
	Counters(file string, lines []int) []int64
}

// ComparisonWitness is a CodeWitness that is also told what scripts compare.
type ComparisonWitness interface {
	CodeWitness
	// Compared is given two float64s or two strings.
	Compared(file string, line int, left, right any)
}

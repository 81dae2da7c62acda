// Package prefetch asks the processor for memory that will soon be needed. A load
// could do that too, but would hold up the work that it is meant to overlap.
package prefetch

// Bytes is how much [Block] asks for: five cache lines.
const Bytes = 320

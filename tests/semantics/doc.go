// Package semantics tests how a tree runs, frame by frame, through the public
// API alone. Most tests are a small tree, some inputs and the trace that the
// rules call for.
package semantics

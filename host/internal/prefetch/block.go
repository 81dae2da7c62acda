//go:build amd64 || arm64

package prefetch

import "unsafe"

// Block asks for the [Bytes] from p on. It is a hint, which reads nothing and cannot fault.
//
//go:noescape
func Block(p unsafe.Pointer)

//go:build !windows

package cli

import "os"

// enableEscapes has nothing to do where every terminal obeys escape codes.
func enableEscapes(*os.File) error { return nil }

package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes makes a console obey escape codes, which the classic one otherwise prints.
func enableEscapes(console *os.File) error {
	handle := windows.Handle(console.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(handle, &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(handle, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}

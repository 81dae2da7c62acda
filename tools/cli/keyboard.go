package cli

import (
	"os"
	"strings"

	"golang.org/x/term"
)

// quitKeys are q, Ctrl-C, Ctrl-D and Ctrl-\, which a raw terminal hands over as bytes.
const quitKeys = "qQ\x03\x04\x1c"

// takeKeyboard keeps what is typed from being echoed over the view, and calls quit
// on a key that asks for it. It returns what gives the keyboard back.
func takeKeyboard(quit func()) (release func()) {
	keyboard := int(os.Stdin.Fd())
	before, err := term.MakeRaw(keyboard)
	if err != nil {
		return func() {} // the input is no terminal, so Ctrl-C comes as a signal
	}
	go func() {
		typed := make([]byte, 64)
		for {
			n, err := os.Stdin.Read(typed)
			if err != nil || strings.ContainsAny(string(typed[:n]), quitKeys) {
				quit()
				return
			}
		}
	}()
	return func() { _ = term.Restore(keyboard, before) } // it fails only if the terminal is gone
}

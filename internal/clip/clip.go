// Package clip shortens users' text for a message, and marks the cut with "...".
package clip

import "strings"

// Bytes keeps at most n bytes, and no part of a character.
func Bytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "..."
}

// Runes keeps at most n characters.
func Runes(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "..."
		}
	}
	return text
}

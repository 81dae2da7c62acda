package fault

import "strings"

// Clip keeps at most n bytes, and no part of a character.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "..."
}

// ClipRunes keeps at most n characters.
func ClipRunes(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "..."
		}
	}
	return text
}

package describe

import "github.com/btlua/btlua/host/trace"

// Locals gives an error's locals in as few lines as fit a terminal, or in none.
func Locals(locals []trace.Local) (lines []string) {
	const width = 80
	for _, local := range locals {
		switch last, text := len(lines)-1, local.String(); {
		case last < 0:
			lines = append(lines, "locals: "+text)
		case len(lines[last])+len(text) < width:
			lines[last] += ", " + text
		default:
			lines[last] += ","
			lines = append(lines, "        "+text)
		}
	}
	return lines
}

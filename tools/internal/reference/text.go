package reference

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/display"
)

const textWidth = 80

// Text words entries for a terminal. What all of a kind have follows the last of them.
func Text(entries []Entry, colour display.Colour) string {
	var out strings.Builder
	for i, e := range entries {
		names, origin := e.Names(), string(e.Kind)
		if e.Pos.File != "" {
			origin += ", " + e.Pos.String()
		}
		fmt.Fprintf(&out, "%s (%s)\n", colour.Paint(display.Bold, display.Escape(names[len(names)-1])), display.Escape(origin))
		wrap(&out, "  ", e.Doc)
		wrap(&out, "  ", e.modesSentence())
		writeLineage(&out, e)
		writeParams(&out, e.Params, colour)
		if settings := e.Kind.Settings(); len(settings) > 0 && (i == len(entries)-1 || entries[i+1].Kind != e.Kind) {
			fmt.Fprintf(&out, "\nEvery %s also has:\n", e.Kind)
			writeParams(&out, settings, colour)
		}
		if i < len(entries)-1 {
			out.WriteString("\n")
		}
	}
	return out.String()
}

func writeLineage(out *strings.Builder, e Entry) {
	if e.Parent != "" {
		wrap(out, "  ", "It extends "+e.Parent+".")
	}
	for _, w := range e.Wraps {
		callback := w.Callback
		if w.Class != e.Mod+":"+e.Name {
			callback += " of " + w.Class
		}
		wrap(out, "  ", fmt.Sprintf("The mod %q wraps %s, at %s.", w.Mod, callback, w.Pos))
	}
}

func writeParams(out *strings.Builder, params []host.Param, colour display.Colour) {
	for _, p := range params {
		leftOut, isDefault := whenLeftOut(p)
		if isDefault {
			leftOut = "default " + leftOut
		}
		fmt.Fprintf(out, "    %s: %s; %s\n", colour.Paint(display.Cyan, display.Escape(p.Name)), takes(p), leftOut)
		wrap(out, "      ", p.Doc)
	}
}

func wrap(out *strings.Builder, indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		word = display.Escape(word)
		if line != "" && len(indent)+display.Width(line+word) >= textWidth {
			fmt.Fprintln(out, indent+line)
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		fmt.Fprintln(out, indent+line)
	}
}

package reference

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua/host"
)

const preamble = `# Node reference

<!-- Generated from the nodes' descriptions by "go test ./tools/internal/reference -update". -->

These are the built-in node types, and the steps of [environment queries](queries.md). ` + "`btlua nodes`" + ` prints
the same, with a mod's own types added; see [Tools](tools.md#nodes).

A parameter takes a literal or ` + "`\"$key\"`" + `, unless it is marked (literal) or takes the name of a key.
[Tree files](tree-files.md) has the rest of the syntax.
`

// Markdown gives the manual's page for the entries, whose descriptions it trusts.
func Markdown(entries []Entry) string {
	var index, body strings.Builder
	anchors := map[string]int{}
	for _, kind := range kinds {
		heading := strings.ToUpper(string(kind[:1])) + string(kind[1:]) + "s"
		fmt.Fprintf(&body, "\n## %s\n", heading)
		if settings := kind.Settings(); len(settings) > 0 {
			fmt.Fprintf(&body, "\nEvery %s has these beside its own parameters.\n", kind)
			writeTable(&body, settings)
		}
		var links []string
		for _, e := range entries {
			if e.Kind != kind {
				continue
			}
			// A name that two kinds share would give two headings one anchor.
			title := e.Name
			if anchors[e.Name]++; anchors[e.Name] > 1 {
				title += " " + string(kind)
			}
			links = append(links, fmt.Sprintf("[%s](#%s)", e.Name, strings.ToLower(strings.ReplaceAll(title, " ", "-"))))
			fmt.Fprintf(&body, "\n### %s\n\n%s\n", title, strings.TrimSpace(e.Doc+"\n"+e.modesSentence()))
			writeTable(&body, e.Params)
		}
		fmt.Fprintf(&index, "| %s | %s |\n", heading, strings.Join(links, ", "))
	}
	return preamble + "\n| kind | types |\n|---|---|\n" + index.String() + body.String()
}

func writeTable(out *strings.Builder, params []host.Param) {
	if len(params) == 0 {
		return
	}
	out.WriteString("\n| parameter | takes | default | meaning |\n|---|---|---|---|\n")
	for _, p := range params {
		leftOut, isDefault := whenLeftOut(p)
		if isDefault {
			leftOut = "`" + leftOut + "`"
		}
		fmt.Fprintf(out, "| `%s` | %s | %s | %s |\n", p.Name, takes(p), leftOut, strings.ReplaceAll(p.Doc, "|", `\|`))
	}
}

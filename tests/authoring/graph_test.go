package authoring_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

// markup is text that means something to one of the formats.
var markup = []string{
	`</text><script>alert(1)</script>`,
	`"]; n0 --> x["`,
	`>]; evil [label=<`,
	`<img src="a.png"/> &amp; ]]> <!--`,
	`\N \G \l \\ \`,
	"`**bold**` _it_ $$x$$ fa:fa-car",
	`%%{init: {}}%% #35; direction LR`,
	`村人 é 🙂`,
}

// hostileMod has each text as a name, a note and a value, and control characters too.
func hostileMod(t *testing.T) string {
	tree := "[root]\ntype = \"Sequence\"\n"
	for _, text := range append(slices.Clone(markup), "a\nb\r\x1b[2J\x00\u202e\u2028\ufffe") {
		tree += fmt.Sprintf("[[root.children]]\ntype = \"Log\"\nname = %s\nnote = %[1]s\ntext = %[1]s\n", must(json.Marshal(text)))
	}
	return write(t, t.TempDir(), map[string]string{"trees/a&b'.toml": tree})
}

func checkShown(t *testing.T, shown string) {
	t.Helper()
	for _, text := range markup {
		for _, want := range []string{text + ": Log", "text = " + strconv.Quote(text), "# " + text} {
			if !strings.Contains(shown, want) {
				t.Errorf("%s is not shown in:\n%s", want, shown)
			}
		}
	}
	if strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }) {
		t.Errorf("a control character got through:\n%q", shown)
	}
}

// readSVG returns the picture's lines of text, and how many there are of each element.
func readSVG(t *testing.T, svg string) (shown string, elements map[string]int) {
	t.Helper()
	elements = map[string]int{}
	inText := false
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.ReplaceAll(shown, "\u00a0", " "), elements
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, svg)
		}
		switch token := token.(type) {
		case xml.StartElement:
			elements[token.Name.Local]++
			inText = token.Name.Local == "text"
		case xml.CharData:
			if inText {
				shown += string(token) + "\n"
			}
		case xml.EndElement:
			inText = false
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	mod, leaves := hostileMod(t), len(markup)+1
	draw := func(t *testing.T, format string) string { return btlua(t, "graph", mod, "--format", format) }

	t.Run("text", func(t *testing.T) {
		text := draw(t, "text")
		checkShown(t, text)
		if lines := strings.Count(text, "\n"); lines != leaves+2 {
			t.Errorf("%d lines, want %d", lines, leaves+2)
		}
	})
	t.Run("svg", func(t *testing.T) {
		shown, elements := readSVG(t, draw(t, "svg"))
		checkShown(t, shown)
		want := map[string]int{"svg": 1, "title": leaves + 2, "rect": leaves + 2, "g": leaves + 1, "path": leaves, "text": 3*leaves + 2}
		if !maps.Equal(elements, want) {
			t.Errorf("elements: %v, want %v", elements, want)
		}
	})
	t.Run("dot", func(t *testing.T) {
		need(t, "dot")
		shown, elements := readSVG(t, run(t, draw(t, "dot"), "dot", "-Tsvg"))
		checkShown(t, shown)
		if elements["path"] != leaves || elements["text"] != 3*leaves+2 {
			t.Errorf("Graphviz drew %v", elements)
		}
	})
	t.Run("mermaid", func(t *testing.T) {
		const label = `(?:[\pL\pN=,_. \x{a0}]|: |#\d+;|</?b>|<br>)*`
		statement := regexp.MustCompile(`^(flowchart TD|  %% ` + label + `|  n\d+\["` + label + `"\]:::\w+|  n\d+ --> n\d+|  classDef .*)\n$`)
		source := draw(t, "mermaid")
		for line := range strings.Lines(source) {
			if !statement.MatchString(line) || strings.Contains(line, "direction ") {
				t.Errorf("this line has markup: %s", line)
			}
		}
		checkShown(t, regexp.MustCompile(`#\d+;`).ReplaceAllStringFunc(source, func(entity string) string {
			return string(rune(must(strconv.Atoi(strings.Trim(entity, "#;")))))
		}))
	})
}

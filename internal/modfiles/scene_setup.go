package modfiles

import (
	"math"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// readGround returns nil only after reporting a fault.
func readGround(top *tomldoc.Table, readMap func(string) (string, []byte, bool), faults *fault.List) *arena.Map {
	file, hasFile := top.Field("map")
	rows, hasRows := top.Field("rows")
	switch {
	case hasFile && hasRows:
		faults.Errorf("todo", rows.Pos, `a scene has either "map" or "rows", not both`)
	case hasFile:
		return readMapFile(file.Value, readMap, faults)
	case hasRows:
		return readRows(top, faults)
	default:
		faults.Errorf("todo", top.Pos("map"), `a scene needs a map: either map = "FILE", or rows = ["..@.", "...."]`)
	}
	return nil
}

func readMapFile(value ast.Literal, readMap func(string) (string, []byte, bool), faults *fault.List) *arena.Map {
	path, _ := value.Data.(string)
	if path == "" {
		faults.Errorf("todo", value.Pos, `"map" must be the name of a file in quotes, not %s`, tomldoc.Describe(value))
		return nil
	}
	shown, data, ok := readMap(path)
	if !ok {
		faults.Errorf("todo", value.Pos, "there is no map file %.200q beside the scene", path)
		return nil
	}
	text, ok := textfile.Decode(shown, data, faults)
	if !ok {
		return nil
	}
	return arena.ParseMap(shown, text, faults)
}

func readRows(top *tomldoc.Table, faults *fault.List) *arena.Map {
	before := len(*faults)
	rows := top.Strings("rows")
	if len(*faults) > before {
		return nil
	}
	items := top.List("rows")
	return arena.MapOfRows(rows, func(row, column int) diag.Pos {
		if row < 0 || row >= len(items) {
			return top.Pos("rows")
		}
		at := items[row].Pos
		at.Column += 1 + column // past the quote
		return at
	}, faults)
}

func readClasses(top *tomldoc.Table, faults *fault.List) map[string]string {
	fields := top.Fields("classes")
	if len(fields) == 0 {
		return nil
	}
	parents := make(map[string]string, len(fields))
	for _, field := range fields {
		parent, ok := field.Value.Data.(string)
		if !ok {
			faults.Errorf("todo", field.Value.Pos, `the parent of class %.40q must be a name in quotes, or "" for none, not %s`,
				field.Name, tomldoc.Describe(field.Value))
		}
		if field.Name == "" {
			faults.Errorf("todo", field.Pos, "the name of a class cannot be empty")
			continue
		}
		parents[field.Name] = parent
	}
	reportCycles(fields, parents, faults)
	return parents
}

// reportCycles reports each cycle once, and climbs through each class once.
func reportCycles(fields []ast.Field, parents map[string]string, faults *fault.List) {
	const mostShown = 8
	at := make(map[string]diag.Pos, len(fields))
	for _, field := range fields {
		at[field.Name] = field.Pos
	}
	seen := map[string]bool{"": true}
	for _, field := range fields {
		var line []string
		class := field.Name
		for ; !seen[class]; class = parents[class] {
			seen[class], line = true, append(line, class)
		}
		if i := slices.Index(line, class); i >= 0 {
			cycle := line[i:]
			if len(cycle) > mostShown {
				cycle = append(cycle[:mostShown], "...")
			}
			faults.Errorf("todo", at[class], "class %.40q derives from itself: %.400s", class, strings.Join(append(cycle, class), " -> "))
		}
	}
}

// readAnimations tells an empty table, which allows no animation, from none.
func readAnimations(top *tomldoc.Table, faults *fault.List) map[string]float64 {
	if _, given := top.Field("animations"); !given {
		return nil
	}
	lengths := map[string]float64{}
	for _, field := range top.Fields("animations") {
		seconds, ok := field.Value.Data.(float64)
		if !ok || seconds < 0 || math.IsInf(seconds, 0) {
			faults.Errorf("todo", field.Value.Pos, "the length of animation %.40q must be 0 or more seconds, not %s",
				field.Name, tomldoc.Describe(field.Value))
		}
		lengths[field.Name] = seconds
	}
	return lengths
}

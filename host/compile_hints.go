package host

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// maxComparisons bounds the names that one compilation compares for suggestions. A
// file with thousands of faults and thousands of keys would take quadratic time,
// and is mended from the top anyway.
const maxComparisons = 200_000

// suggester gives suggestions until its budget is spent.
type suggester struct{ comparisons int }

func (s *suggester) spent() bool { return s.comparisons >= maxComparisons }

func (s *suggester) suggest(wrong string, known []string) string {
	if s.spent() {
		return ""
	}
	s.comparisons += len(known)
	return fault.Suggest(wrong, known)
}

// orAdvise adds advice to a failed look-up that has neither a suggestion nor a reason.
func orAdvise(err error, advice string) string {
	text := err.Error()
	if strings.HasPrefix(text, "unknown ") && strings.HasSuffix(text, `"`) {
		return text + "; " + advice
	}
	return text
}

// unquoteHint is for a number or a truth value that was written as a string.
func unquoteHint(written blackboard.Value, takes blackboard.Type) string {
	text := strings.ToLower(strings.Replace(strings.TrimSpace(written.Text()), ",", ".", 1))
	_, err := strconv.ParseFloat(text, 64)
	isNumber := err == nil && strings.Trim(text, "0123456789.-") == ""
	if isNumber && takes&blackboard.Number != 0 || (text == "true" || text == "false") && takes&blackboard.Bool != 0 {
		return "; write " + text + ", without quotes"
	}
	return ""
}

// misplacedHint is for a field that is written elsewhere than among the parameters.
func misplacedHint(n *Node, f *ast.Field) string {
	switch name := strings.TrimSuffix(f.Name, "s"); {
	case n.Type.Kind != Task && n.Type.Kind != Composite:
	case name == "weight", name == "score":
		return `; a branch is weighted or scored by decorators = [{ type = "Score", value = ... }]`
	case name == "chance", name == "probability":
		return `; a branch is left to chance by decorators = [{ type = "Chance", probability = ... }]`
	case n.Type.form == formSubtree:
		return "; a subtree's keys are given by with = { KEY = ... }"
	}
	return ""
}

// describeLiteral names a value as TOML does. To Lua and the blackboard a list is a table.
func describeLiteral(l ast.Literal) string {
	if _, isList := l.Data.([]ast.Literal); isList {
		return "a list"
	}
	return l.Value().Describe()
}

// literalRefusal words the failure to convert a literal as describeLiteral would.
func literalRefusal(l ast.Literal, err error) string {
	if start, ok := strings.CutSuffix(err.Error(), "not a table"); ok {
		return start + "not " + describeLiteral(l)
	}
	return err.Error()
}

// lacksType tells, without the cost of a suggestion, that no mod has a type of that name.
func (l *Library) lacksType(name string) bool {
	return !strings.Contains(name, ":") && !slices.ContainsFunc(l.typeIndex[:], func(x *ast.Index[*Type]) bool { return x.Knows(name) })
}

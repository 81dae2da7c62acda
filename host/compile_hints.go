package host

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
)

// maxComparisons bounds the names that one Compile compares for suggestions. A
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
	return diag.Suggest(wrong, known)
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

// lacksType tells, without the cost of a suggestion, that no mod has a type of that name.
func (l *Library) lacksType(name string) bool {
	return !strings.Contains(name, ":") && !slices.ContainsFunc(l.typeIndex[:], func(x *Index[*Type]) bool {
		_, builtIn := x.entries[qualified{"", name}]
		return builtIn || len(x.mods[name]) > 0
	})
}

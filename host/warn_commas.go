package host

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// withDecimalPoints reads a list such as [1,5, 2] as the vector [1.5, 2]: a comma
// with no space after it joins two whole numbers. It returns "" unless that gives
// a vector, and the list is too long for one or is spaced unevenly.
func withDecimalPoints(lit ast.Literal) string {
	const longestVector = 3
	items, _ := lit.Data.([]ast.Literal)
	if len(items) < longestVector || len(items) > 2*longestVector {
		return ""
	}
	var parts []string
	spaced, joinable := false, false
	for i, item := range items {
		n, isNumber := item.Data.(float64)
		if !isNumber || n != math.Trunc(n) {
			return ""
		}
		text := strconv.FormatFloat(n, 'f', -1, 64)
		tight := false
		if i > 0 {
			before := items[i-1]
			width := len(strconv.FormatFloat(before.Data.(float64), 'f', -1, 64))
			tight = item.Pos.Line == before.Pos.Line && item.Pos.Column == before.Pos.Column+width+1
			spaced = spaced || !tight
		}
		if tight && joinable && n >= 0 {
			parts[len(parts)-1] += "." + text
			joinable = false
		} else {
			parts, joinable = append(parts, text), true
		}
	}
	if len(parts) == len(items) || len(parts) > longestVector || !spaced && len(items) == longestVector {
		return ""
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// decimalCommaHint ends the message about a value that was refused.
func decimalCommaHint(lit ast.Literal, takes blackboard.Type) string {
	if meant := withDecimalPoints(lit); meant != "" && takes&blackboard.Vector != 0 {
		return fmt.Sprintf("; a decimal is written with a point, not a comma: %s", meant)
	}
	return ""
}

// warnOfDecimalComma is for a value that was accepted, perhaps as another than was meant.
func warnOfDecimalComma(lit ast.Literal, takes blackboard.Type, faults *fault.List) {
	if meant := withDecimalPoints(lit); meant != "" && takes&blackboard.Vector != 0 {
		faults.Warnf("todo", lit.Pos, "this is read as %d numbers; for decimals write %s, or else put a space after each comma",
			len(lit.Data.([]ast.Literal)), meant)
	}
}

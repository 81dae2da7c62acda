package diag

import (
	"fmt"
	"strings"
)

// Bounds that keep a file of many misspellings from taking quadratic time.
const (
	longestSuggestion = 64   // bytes
	mostCandidates    = 2000 // names compared for one suggestion
)

// Suggest returns `; did you mean "name"?` for the known name nearest to a
// wrong one, ready to end a message, or "" if none is near.
func Suggest(wrong string, known []string) string {
	if len(wrong) > longestSuggestion {
		return ""
	}
	target := []rune(strings.ToLower(wrong))
	best, bestDistance := "", max(1, len(target)/3)+1
	for _, name := range known[:min(len(known), mostCandidates)] {
		if name == wrong || len(name) > longestSuggestion {
			continue
		}
		if strings.EqualFold(name, wrong) {
			return fmt.Sprintf("; did you mean %q? Letter case matters", name)
		}
		d := editDistance(target, []rune(strings.ToLower(name)), bestDistance)
		if d < len(target) && (d < bestDistance || d == bestDistance && name < best) {
			best, bestDistance = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
// Any figure above limit only means "too far".
func editDistance(a, b []rune, limit int) int {
	if len(a)-len(b) > limit || len(b)-len(a) > limit {
		return limit + 1
	}
	var rows [3][longestSuggestion + 1]int
	before, last, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		least := i
		for j := 1; j <= len(b); j++ {
			change := last[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
			least = min(least, row[j])
		}
		if least > limit {
			return limit + 1
		}
		before, last, row = last, row, before
	}
	return last[len(b)]
}

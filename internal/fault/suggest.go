package fault

import (
	"fmt"
	"strings"
)

// Bounds that keep a file of many misspellings from taking quadratic time.
const (
	maxSuggestion = 64   // bytes
	maxCandidates = 2000 // names compared for one suggestion
)

const didYouMean = "did you mean "

// IsSuggestion tells whether Suggest made a hint.
func IsSuggestion(hint string) bool { return strings.HasPrefix(hint, didYouMean) }

// Suggest returns a hint with the known name that is nearest to a wrong one, or "" if none is near.
func Suggest(wrong string, known []string) string {
	if len(wrong) > maxSuggestion {
		return ""
	}
	target := []rune(strings.ToLower(wrong))
	best, bestDistance := "", max(1, len(target)/3)+1
	for _, name := range known[:min(len(known), maxCandidates)] {
		if name == wrong || len(name) > maxSuggestion {
			continue
		}
		if strings.EqualFold(name, wrong) {
			return fmt.Sprintf(beforeHint+didYouMean+"%q? Letter case matters", name)
		}
		d := editDistance(target, []rune(strings.ToLower(name)), bestDistance)
		if d < len(target) && (d < bestDistance || d == bestDistance && name < best) {
			best, bestDistance = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(beforeHint+didYouMean+"%q?", best)
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
// Any figure above limit only means "too far".
func editDistance(a, b []rune, limit int) int {
	if len(a)-len(b) > limit || len(b)-len(a) > limit {
		return limit + 1
	}
	var rows [3][maxSuggestion + 1]int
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

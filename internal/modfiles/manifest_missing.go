package modfiles

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

const (
	mostSuggestions = 100
	dropVersion     = "; a dependency has no version, so write %q"
	giveFolder      = "; give its folder too"
)

var missingFault = regexp.MustCompile(`^the mod ".*" depends on the mod (".*"), which is not loaded` + giveFolder + `$`)

// MissingIn returns the mod whose folder a fault asks for, if it does.
func MissingIn(fault diag.Fault) (name string, ok bool) {
	match := missingFault.FindStringSubmatch(fault.Words())
	if match == nil {
		return "", false
	}
	name, err := strconv.Unquote(match[1])
	return name, err == nil
}

func (m *Manifest) reportMissing(need dependency, loaded []string, faults *fault.List) {
	hint := ""
	if len(*faults) < mostSuggestions {
		hint = fault.Suggest(need.name, slices.DeleteFunc(slices.Clone(loaded), func(name string) bool { return name == m.Name }))
	}
	if bare, versioned := withoutVersion(need.name); versioned {
		hint = fmt.Sprintf(dropVersion, bare)
	}
	if hint == "" {
		hint = giveFolder
	}
	faults.Errorf("todo", need.pos, "the mod %q depends on the mod %q, which is not loaded%s", m.Name, need.name, hint)
}

func withoutVersion(name string) (bare string, versioned bool) {
	if end := strings.IndexAny(name, "<>=@^~"); end > 0 {
		return strings.TrimSpace(name[:end]), true
	}
	return name, false
}

// warnOfNearMisses is for an absent optional dependency whose name is nearly that of
// a loaded mod. Mods that m lists or that list m cannot be meant, and one that
// differs only in digits is another of a series.
func (m *Manifest) warnOfNearMisses(mods map[string]*Manifest, loaded []string, faults *fault.List) {
	const mostChecked = 100
	for _, need := range m.needs[:min(len(m.needs), mostChecked)] {
		if !need.optional || mods[need.name] != nil || len(*faults) >= mostSuggestions {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(loaded), func(name string) bool {
			return name == m.Name || m.listed[name] || mods[name].listed[m.Name] || withoutDigits(name) == withoutDigits(need.name)
		})
		hint := fault.Suggest(need.name, others)
		if bare, versioned := withoutVersion(need.name); versioned && slices.Contains(others, bare) {
			hint = fmt.Sprintf(dropVersion, bare)
		}
		if hint != "" {
			faults.Warnf("todo", need.pos, "the optional dependency %q is not loaded%s", need.name, hint)
		}
	}
}

func withoutDigits(name string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, name)
}

package modfiles

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// relation is an entry of depends, optional_depends or conflicts.
type relation struct {
	// text is as it was written: a name, and perhaps a constraint.
	text, name, constraint string
	pos                    diag.Pos
	optional               bool
}

func parseRelation(text string, at diag.Pos) relation {
	r := relation{text: text, name: text, pos: at}
	start := strings.IndexAny(strings.Replace(text, "!=", "==", 1), "<>=^~")
	if start > 0 {
		r.name, r.constraint = strings.TrimSpace(text[:start]), strings.TrimSpace(text[start:])
	}
	return r
}

// among reads the whole text as a name if a mod has that name, since a name may have an operator in it.
func (r relation) among(mods map[string]*Manifest) relation {
	if mods[r.text] != nil {
		r.name, r.constraint = r.text, ""
	}
	return r
}

const badConstraint = `%.100q is not a constraint on the version of %q; write one such as ">= 1.2", "^1.2" or ">= 1.2, < 2"`

// versions returns those that the constraint allows, or nil if it is malformed.
func (r relation) versions() *semver.Constraints {
	allowed, err := semver.NewConstraint(strings.ReplaceAll(r.constraint, "==", "="))
	if err != nil {
		return nil
	}
	allowed.IncludePrerelease = true // or 1.3.0-beta would not count as ">= 1.2"
	return allowed
}

// matches tests the constraint against the mod that it names, which is nil if it is not
// loaded. If it cannot be tested, known is false and faults has the cause.
func (r relation) matches(other *Manifest, faults *fault.List) (matches, known bool) {
	if r.constraint == "" {
		return other != nil, true
	}
	allowed := r.versions()
	switch {
	case allowed == nil && other == nil && r.optional: // it may be the odd name of an absent mod
		faults.Warnf("mod-version", r.pos, badConstraint, r.constraint, r.name)
		return false, false
	case allowed == nil:
		faults.Errorf("mod-version", r.pos, badConstraint, r.constraint, r.name)
		return false, false
	case other == nil:
		return false, true
	}
	version, err := semver.NewVersion(other.Version)
	switch {
	case err == nil:
		return allowed.Check(version), true
	case other.Version != "":
		faults.Errorf("mod-version", r.pos, `%.200q cannot be tested, since the version of %q, %.100q at %s, is not a semantic version; it must look like "1.2.0"`,
			r.text, r.name, other.Version, other.versionPos)
	case !other.faulty:
		faults.Errorf("mod-version", r.pos, `%.200q cannot be tested, since the mod %q has no version; write one in its mod.toml, as in version = "1.2.0"`, r.text, r.name)
	}
	return false, false
}

// checkVersion reports a dependency that is loaded in a version that will not do.
func (m *Manifest) checkVersion(need relation, other *Manifest, faults *fault.List) {
	matches, known := need.matches(other, faults)
	if other == nil || matches {
		return
	}
	m.Incomplete = true
	if known {
		faults.Errorf("mod-version", need.pos, "the mod %q needs %.200q, but version %s of %q is loaded, at %s", m.Name, need.text, other.Version, other.Name, other.versionPos)
	}
}

func (m *Manifest) checkConflicts(mods map[string]*Manifest, faults *fault.List) {
	for _, conflict := range m.conflicts {
		conflict = conflict.among(mods)
		other := mods[conflict.name]
		switch matches, _ := conflict.matches(other, faults); {
		case !matches:
			if hint := missingOperator(conflict.text, mods); hint != "" && other == nil {
				faults.Warnf("unknown-mod", conflict.pos, "no mod is called %q, so this conflict has no effect%s", conflict.text, hint)
			}
		case conflict.constraint == "":
			faults.Errorf("mod-conflict", conflict.pos, "the mod %q conflicts with the mod %q, at %s; load only one of them", m.Name, other.Name, other.namePos)
		default:
			faults.Errorf("mod-conflict", conflict.pos, "the mod %q conflicts with %.200q, and version %s is loaded, at %s; load another version, or only one of the two mods",
				m.Name, conflict.text, other.Version, other.versionPos)
		}
	}
}

var nameAndVersion = regexp.MustCompile(`^(.+?)(?: +| *@ *)v?(\d[\w.+-]*)$`)

// missingOperator is the hint for "colony 1.2" or "colony@1.2" where "colony" is loaded, or is empty.
func missingOperator(text string, mods map[string]*Manifest) string {
	if match := nameAndVersion.FindStringSubmatch(text); match != nil && mods[match[1]] != nil {
		return `; a version needs an operator, as in "` + match[1] + " >= " + match[2] + `"`
	}
	return ""
}

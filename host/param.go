package host

import (
	"fmt"

	"github.com/btlua/btlua/host/blackboard"
)

// Describe says what the parameter takes, for use in a sentence.
func (p *Param) Describe() string {
	takes := (&blackboard.Key{Type: p.Type, Values: p.Values}).Describe()
	switch {
	case p.Form != KeyName:
		return takes
	case p.Type == blackboard.Any:
		return "the name of a key"
	}
	return "the name of " + p.Type.Article() + " key"
}

// Convert returns a literal as the parameter holds it. The error completes a
// sentence that begins with the parameter's name.
func (p *Param) Convert(v blackboard.Value) (blackboard.Value, error) {
	if v.Type() == 0 || p.Type == blackboard.Any {
		return v, nil
	}
	types := p.Type.Each()
	for _, t := range types {
		converted, err := (&blackboard.Key{Type: t, Values: p.Values}).Convert(v)
		if err == nil {
			return converted, p.checkRange(converted)
		}
		if len(types) == 1 {
			return blackboard.Value{}, err
		}
	}
	return blackboard.Value{}, fmt.Errorf("takes %s, not %s", p.Type.Article(), v.Describe())
}

func (p *Param) checkRange(v blackboard.Value) error {
	switch n := v.Number(); {
	case v.Type()&blackboard.Number == 0:
	case p.Min != nil && n < *p.Min:
		return fmt.Errorf("must be at least %v, not %s", *p.Min, v)
	case p.Max != nil && n > *p.Max:
		return fmt.Errorf("must be at most %v, not %s", *p.Max, v)
	}
	return nil
}

// Check tells what is wrong with the declaration for a node of that kind, if
// anything is.
func (Backend) Check(p *Param, kind Kind) error {
	switch {
	case kind.reserves(p.Name):
		return fmt.Errorf("a %s cannot have a parameter called %q, since tree files use that name", kind, p.Name)
	case p.Type&blackboard.Any == 0:
		return fmt.Errorf("the parameter %q has no type", p.Name)
	case p.Type == blackboard.Enum && p.Form != KeyName && len(p.Values) == 0:
		return fmt.Errorf("the enum %q has no values", p.Name)
	case p.Form == KeyName && p.Default.Type() != 0:
		return fmt.Errorf("the parameter %q names a key, so it cannot have a default", p.Name)
	}
	if _, err := p.Convert(p.Default); err != nil {
		return fmt.Errorf("wrong default: the parameter %q %w", p.Name, err)
	}
	return nil
}

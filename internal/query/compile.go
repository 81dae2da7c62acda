package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

var backend host.Backend

// query is a compiled query.
type query struct {
	def       *Def
	generator *use
	// tests are in the order in which they run.
	tests []*use
	// width is the number of operands of all the steps.
	width  int
	faulty bool
}

// use is a generator or a test as one query uses it.
type use struct {
	step *Step
	// params and operands cover the step's parameters, and then a test's settings.
	params   []host.Param
	operands []operand
	// offset is where the operands lie among those of the whole query.
	offset int
}

// operand is a literal, or one of the query's parameters.
type operand struct {
	given bool
	pos   diag.Pos
	value blackboard.Value
	reads int // an index into Def.Params, or noParam
}

const noParam = -1

func (u *use) setting(i int) *operand { return &u.operands[len(u.step.Params)+i] }

func (u *use) bounded() bool { return u.setting(settingMin).given || u.setting(settingMax).given }

func (u *use) filters() bool { return u.setting(settingKeep).given || u.bounded() }

type queryCompiler struct {
	*query
	faults *fault.List
}

func (c *Catalog) compileQuery(def *Def, faults *fault.List) *query {
	before := len(*faults)
	q := queryCompiler{&query{def: def}, faults}
	if def.Generator != nil {
		q.generator = q.compileStep(def.Generator, c.generators, c.tests)
	}
	for i, test := range def.Tests {
		if i == MaxTests {
			faults.Errorf("limit", test.TypePos, "the query has more than %d tests, which is the limit", MaxTests)
			break
		}
		if u := q.compileStep(test, c.tests, c.generators); u != nil {
			q.tests = append(q.tests, u)
		}
	}
	q.tests = runningOrder(q.tests)
	q.faulty = q.generator == nil || len(*faults) > before
	return q.query
}

// runningOrder puts filters first, and the cheap among them ahead of the costly. No
// filter passes a scripted one, whose answers may depend on what it has been asked.
func runningOrder(tests []*use) []*use {
	var filters, scorers []*use
	movable := 0 // where the filters after the last scripted one begin
	for _, u := range tests {
		switch {
		case !u.filters():
			scorers = append(scorers, u)
		case u.step.builtin:
			filters = append(filters, u)
			slices.SortStableFunc(filters[movable:], func(a, b *use) int { return cmp.Compare(a.step.cost, b.step.cost) })
		default:
			filters = append(filters, u)
			movable = len(filters)
		}
	}
	return append(filters, scorers...)
}

// compileStep looks a type up in index. otherKind only serves to explain a fault.
func (q queryCompiler) compileStep(def *StepDef, index, otherKind *ast.Index[*Step]) *use {
	from := cmp.Or(def.Mod, q.def.Mod)
	step, err := index.Find(from, def.Type)
	if err != nil {
		if other, notThere := otherKind.Find(from, def.Type); notThere == nil {
			section := map[string]string{"generator": "[generator]", "test": "[[tests]]"}[other.kind()]
			err = fault.New("bad-query", "%s is a %s, so it belongs under %s", def.Type, other.kind(), section)
		}
		q.faults.Errorf("", def.TypePos, "%v", err)
		return nil
	}
	u := &use{step: step, params: step.Params, offset: q.width}
	if step.Measure != nil {
		u.params = slices.Concat(step.Params, testSettings)
	}
	q.width += len(u.params)
	meant := q.readOperands(u, def)
	switch {
	case step.Measure != nil:
		q.checkSettings(u, def, meant)
	case step.checkSize != nil:
		literals := make([]blackboard.Value, len(u.operands))
		for i, o := range u.operands {
			literals[i] = o.value
		}
		if err := step.checkSize(literals); err != nil {
			q.faults.Errorf("limit", def.TypePos, "%v", err)
		}
	}
	return u
}

// readOperands returns the misspellings that it has reported.
func (q queryCompiler) readOperands(u *use, def *StepDef) (meant misspellings) {
	u.operands = make([]operand, len(u.params))
	for _, f := range def.Fields {
		if i := paramIndex(u.params, f.Name); i >= 0 {
			u.operands[i] = q.readOperand(def.Type, &u.params[i], f.Value)
		} else {
			q.faults.Errorf("unknown-field", f.Pos, "%s has no parameter %q%s", def.Type, f.Name, meant.hint(f.Name, u.params))
		}
	}
	for i := range u.params {
		p := &u.params[i]
		if u.operands[i].given {
			continue
		}
		value, _ := p.Convert(p.Default) // checked when the step was added
		u.operands[i] = operand{value: value, reads: noParam}
		if backend.Required(p) && !meant.include(p.Name) {
			q.faults.Errorf("missing-field", def.TypePos, "%s needs the parameter %q, which takes %s", def.Type, p.Name, p.Describe())
		}
	}
	return meant
}

func (q queryCompiler) readOperand(typeName string, p *host.Param, lit ast.Literal) operand {
	o := operand{given: true, pos: lit.Pos, reads: noParam}
	label := fmt.Sprintf("%q of %s", p.Name, typeName)
	written := lit.Value()
	if name, reads := strings.CutPrefix(written.Text(), "$"); reads {
		if !strings.HasPrefix(name, "$") {
			o.reads = q.bindParam(label, p, name, lit.Pos)
			return o
		}
		written = blackboard.StringValue(name)
	}
	value, err := p.Convert(written)
	switch {
	case err == nil:
		o.value = value
	case paramIndex(q.def.Params, written.Text()) >= 0:
		q.faults.Errorf("bad-parameter", lit.Pos, "%s %v; to read that parameter, write %q", label, err, "$"+written.Text())
	case written.Type() == blackboard.String && p.Type&blackboard.Actor != 0:
		q.faults.Errorf("bad-parameter", lit.Pos, `%s %v; an actor comes from one of the [params], written "$name"`, label, err)
	default:
		q.faults.Errorf("bad-parameter", lit.Pos, "%s %v", label, err)
	}
	return o
}

// bindParam finds the parameter of the query that a step's parameter is to read.
func (q queryCompiler) bindParam(label string, p *host.Param, name string, at diag.Pos) int {
	i := paramIndex(q.def.Params, name)
	if i < 0 {
		hint := cmp.Or(fault.Suggest(name, paramNames(q.def.Params)), "; declare it under [params]")
		q.faults.Errorf("unknown-name", at, "%s: the query has no parameter %q%s", label, name, hint)
		return noParam
	}
	from := &q.def.Params[i]
	switch _, err := p.Convert(from.Default); {
	case p.Form == host.LiteralOnly:
		q.faults.Errorf("bad-parameter", at, "%s must be a literal; it cannot read %q", label, "$"+name)
	case !accepts(p.Type, from.Type):
		q.faults.Errorf("wrong-type", at, "%s takes %s, but the parameter %q is %s", label, p.Describe(), name, from.Describe())
	case err != nil:
		q.faults.Errorf("bad-parameter", at, "%s %v, which is the default of %q", label, err, name)
	}
	return i
}

func (q queryCompiler) checkSettings(u *use, def *StepDef, meant misspellings) {
	keep, least, most := u.setting(settingKeep), u.setting(settingMin), u.setting(settingMax)
	bound := least
	if !least.given {
		bound = most
	}
	switch {
	case keep.given && u.step.gives == blackboard.Float:
		q.faults.Errorf("bad-query", keep.pos, `%s gives a number, so it filters with "min" or "max", not "keep"`, def.Type)
	case bound.given && u.step.gives == blackboard.Bool:
		q.faults.Errorf("bad-query", bound.pos, `%s gives true or false, so it filters with "keep", not "min" or "max"`, def.Type)
	case keep.given && bound.given:
		q.faults.Errorf("bad-query", keep.pos, `%s cannot have both "keep", which is for true or false, and "min" or "max", which are for a number`, def.Type)
	case least.value.Type() != 0 && most.value.Type() != 0 && least.value.Number() > most.value.Number():
		q.faults.Errorf("bad-query", least.pos, `"min" of %s is above its "max", so no item could pass`, def.Type)
	case !u.filters() && !u.setting(settingWeight).given && !slices.ContainsFunc(paramNames(testSettings), meant.include):
		q.faults.Errorf("no-effect", def.TypePos, `%s neither filters nor scores; give it "keep", "min", "max" or "weight"`, def.Type)
	}
}

package host

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Arg is what a node was given for one parameter: a literal or a key.
type Arg struct {
	key    int32 // index among the tree's keys, or noKey
	number float64
	value  blackboard.Value

	// Name is the parameter's name.
	Name string
	// Given is false if the tree left the parameter out.
	Given bool
	Pos   diag.Pos
	// Key declares the key that the argument names or reads; nil for a literal.
	Key *blackboard.Key
	// Fields are the arguments in a Group.
	Fields []*Arg
}

const noKey = -1

func (a *Arg) setLiteral(v blackboard.Value) {
	a.value, a.number = v, v.Number()
	if v.Bool() {
		a.number = 1
	}
}

// Literal returns the value that the tree gave, or else the default. It is
// unset if the argument is a key.
func (a *Arg) Literal() blackboard.Value { return a.value }

// Value returns the literal, or what the key holds now.
func (a *Arg) Value(c Context) blackboard.Value {
	if a.key == noKey {
		return a.value
	}
	return c.agent.load(c.site.slots[a.key])
}

// Number is a quick Value for an int, a float, the index of an enum value, or
// a bool as 0 or 1.
func (a *Arg) Number(c Context) float64 {
	if a.key == noKey {
		return a.number
	}
	return c.agent.loadNumber(c.site.slots[a.key])
}

// Bool is a quick Value for a bool.
func (a *Arg) Bool(c Context) bool { return a.Number(c) != 0 }

// Text is Value for a string, an enum value or a class.
func (a *Arg) Text(c Context) string { return a.Value(c).Text() }

// Set writes the key that the argument names. Its watchers are told before Set
// returns. The unset value clears the key.
func (a *Arg) Set(c Context, v blackboard.Value) error {
	return c.agent.write(c.site.slots[a.key], v, c.site)
}

// SetNumber is a quick Set for a number.
func (a *Arg) SetNumber(c Context, n float64) error {
	return c.agent.writeNumber(c.site.slots[a.key], n, c.site)
}

// Args gives Type.Build the arguments of one node, checked against its Params.
type Args struct {
	node        *Node
	def         *ast.Node
	scope       *Tree // whose keys the node sees
	faults      *fault.List
	usedKeys    map[string]bool
	hints       *suggester
	takesInvert bool
}

// Arg returns the argument for a parameter, which the type must have declared.
func (a *Args) Arg(name string) *Arg {
	if arg := a.node.Arg(name); arg != nil {
		return arg
	}
	panic(fmt.Sprintf("%s declares no parameter %q", a.node.TypeName, name))
}

// Node returns the node that is being built. Its children are not there yet.
func (a *Args) Node() *Node { return a.node }

// Children tells how many children a composite has.
func (a *Args) Children() int { return len(a.def.Children) }

// Inverted tells whether a decorator has invert. One without a Condition that
// asks may have it, and must apply it itself.
func (a *Args) Inverted() bool {
	a.takesInvert = true
	return a.node.Invert
}

// Errorf reports a fault in an argument, so that the tree does not load.
func (a *Args) Errorf(arg *Arg, format string, args ...any) {
	a.faults.Errorf("bad-parameter", arg.Pos, format, args...)
}

// Warnf reports a doubtful argument.
func (a *Args) Warnf(arg *Arg, format string, args ...any) {
	a.faults.Warnf("bad-parameter", arg.Pos, format, args...)
}

// Conform narrows an argument that may have any type to what a key could hold,
// converting a literal. It reports a fault if the argument does not fit.
func (a *Args) Conform(arg *Arg, to *blackboard.Key) {
	p := &Param{Name: arg.Name, Type: to.Type, Values: to.Values}
	switch {
	case to.Type == blackboard.Any: // its declaration is faulty
	case arg.Key != nil:
		a.checkKey(p, arg)
	case arg.Given:
		v, err := to.Convert(arg.value)
		if err != nil {
			a.faults.Errorf("", arg.Pos, "%s: the key %q %v", a.label(p), to.Name, withHint(err, a.missingDollar(arg.value)))
			return
		}
		arg.setLiteral(v)
	}
}

func (a *Args) label(p *Param) string { return fmt.Sprintf("%q of %s", p.Name, a.node.TypeName) }

// parse fills in the node's arguments, and tells whether all are sound.
func (a *Args) parse() bool {
	before := len(*a.faults)
	t := a.node.Type
	params := slices.Concat(t.Params, settings[t.Kind])
	given := make([]*ast.Field, len(params))
	misspelt := map[string]bool{} // parameters that an unknown field was probably meant to be
	for i := range a.def.Fields {
		f := &a.def.Fields[i]
		if at := slices.IndexFunc(params, func(p Param) bool { return p.Name == f.Name }); at >= 0 {
			given[at] = f
		} else {
			misspelt[a.unknownField(f, params)] = true
		}
	}
	args := make([]Arg, len(params))
	a.node.Args = make([]*Arg, len(params))
	for i := range params {
		p, arg := &params[i], &args[i]
		*arg = Arg{key: noKey, Name: p.Name, Pos: a.def.Pos}
		a.node.Args[i] = arg
		switch {
		case given[i] != nil:
			a.parseOne(p, given[i].Value, arg)
		case !backend.Required(p):
			v, _ := p.Convert(p.Default) // checked when the type was added
			arg.setLiteral(v)
		case !misspelt[p.Name]:
			a.faults.Errorf("missing-field", a.def.TypePos, "%s needs the parameter %q, which takes %s", a.node.TypeName, p.Name, p.Describe())
		}
	}
	return len(*a.faults) == before
}

// unknownField reports a field that is no parameter, and returns the parameter that
// was probably meant, or "".
func (a *Args) unknownField(f *ast.Field, params []Param) string {
	kind := a.node.Type.Kind
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	known := slices.Concat(names, []string{"name", "note", renamedFrom})
	if kind == Task || kind == Composite {
		known = append(known, "decorators", "services", "children")
	}
	hint := fault.Suggest(f.Name, known)
	detail := hint
	for _, other := range []Kind{Task, Decorator, Service} {
		if other != kind && other.reserves(f.Name) {
			detail = fmt.Sprintf("; that belongs on a %s, and this is a %s", other, kind)
		}
	}
	if detail == "" {
		detail = misplacedHint(a.node, f)
	}
	if detail == "" && len(names) > 0 {
		detail = "; it has " + strings.Join(names, ", ")
	}
	if at := a.node.Type.Pos; hint == "" && at.File != "" {
		detail += fmt.Sprintf(" (it is defined at %s)", at)
	}
	a.faults.Errorf("unknown-field", f.Pos, "%s has no parameter %q%s", a.node.TypeName, f.Name, detail)
	for _, name := range names {
		if hint != "" && hint == fault.Suggest(f.Name, []string{name}) {
			return name
		}
	}
	return ""
}

func (a *Args) parseOne(p *Param, lit ast.Literal, arg *Arg) {
	arg.Given, arg.Pos = true, lit.Pos
	text, isText := lit.Data.(string)
	reads := strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "$$")
	switch {
	case p.Form == Group:
		a.parseGroup(p, lit, arg)
	case p.Form == KeyName && !isText:
		a.faults.Errorf("wrong-type", arg.Pos, "%s takes the name of a key, not %s", a.label(p), describeLiteral(lit))
	case p.Form == KeyName && reads:
		a.faults.Errorf("bad-parameter", arg.Pos, "%s takes the name of a key, without the $: write %q", a.label(p), text[1:])
	case p.Form == KeyName:
		a.bindKey(p, text, arg)
	case reads && p.Form == LiteralOnly:
		a.faults.Errorf("bad-parameter", arg.Pos, "%s must be a literal, since it is needed when the tree loads; it cannot read %q", a.label(p), text)
	case reads:
		a.bindKey(p, text[1:], arg)
	default:
		written := lit.Value()
		if strings.HasPrefix(text, "$$") {
			written = blackboard.StringValue(text[1:])
		}
		v, err := p.Convert(written)
		if err != nil {
			hint := unquoteHint(written, p.Type)
			if hint == "" && p.Form == LiteralOrKey {
				hint = a.missingDollar(written)
			}
			if hint == "" && p.Type == blackboard.Actor {
				hint = `; an actor comes from a key, written "$key"`
			}
			if _, isList := lit.Data.([]ast.Literal); isList && p.Type != blackboard.Vector && p.Type != blackboard.Tags {
				err = fault.New("wrong-type", "takes %s, not a list", p.Type.Article()) // Convert calls it a table
			}
			a.faults.Errorf("", arg.Pos, "%s %v", a.label(p), withHint(err, hint+decimalCommaHint(lit, p.Type)))
		} else {
			warnOfDecimalComma(lit, p.Type, a.faults)
		}
		arg.setLiteral(v)
	}
}

func (a *Args) parseGroup(p *Param, lit ast.Literal, arg *Arg) {
	fields, ok := lit.Data.([]ast.Field)
	if !ok {
		a.faults.Errorf("wrong-type", arg.Pos, "%s takes a table such as { target = \"$enemy\" }, not %s", a.label(p), describeLiteral(lit))
	}
	for _, f := range fields {
		field := &Arg{key: noKey, Name: f.Name}
		a.parseOne(&Param{Name: f.Name, Type: blackboard.Any}, f.Value, field)
		arg.Fields = append(arg.Fields, field)
	}
}

// missingDollar hints at a key whose name was written where its value was meant.
func (a *Args) missingDollar(v blackboard.Value) string {
	if _, isKey := a.scope.keyIndex[v.Text()]; isKey {
		return fmt.Sprintf("; to read that key, write %q", "$"+v.Text())
	}
	return ""
}

func (a *Args) bindKey(p *Param, name string, arg *Arg) {
	index, declared := a.scope.keyIndex[name]
	if !declared {
		hint := a.hints.suggest(name, a.scope.keyNames)
		if hint == "" {
			hint = "; declare it under [blackboard]"
		}
		a.faults.Errorf("unknown-key", arg.Pos, "%s: the tree has no key %q%s", a.label(p), name, hint)
		return
	}
	a.usedKeys[name] = true
	arg.key, arg.Key = int32(index), a.scope.Keys[index]
	a.checkKey(p, arg)
}

func (a *Args) checkKey(p *Param, arg *Arg) {
	takes := p.Type
	if p.Form != KeyName {
		if takes&blackboard.Float != 0 {
			takes |= blackboard.Int
		}
		if takes&(blackboard.String|blackboard.Class) != 0 {
			takes |= blackboard.String | blackboard.Enum | blackboard.Class
		}
	}
	key := arg.Key
	foreign := func(value string) bool { return !slices.Contains(p.Values, value) }
	if key.Type&takes == 0 || p.Type == blackboard.Enum && p.Values != nil && slices.ContainsFunc(key.Values, foreign) {
		a.faults.Errorf("wrong-type", arg.Pos, "%s takes %s, but the key %q is %s", a.label(p), p.Describe(), key.Name, key.Describe())
	}
}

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

// orAdvise gives a fault a hint, if it has that code and no hint yet.
func orAdvise(err error, code, hint string) *fault.Error {
	f := fault.Of(err)
	if f.Code == code && f.Hint == "" {
		f.Hint = hint
	}
	return f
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

// withHint adds a further hint, which is "" or begins with "; ", to an error's own.
func withHint(err error, more string) *fault.Error {
	f := fault.Of(err)
	f.Hint = strings.TrimPrefix(fault.Join("", f.Hint)+more, "; ")
	return f
}

// lacksType tells, without the cost of a suggestion, that no mod has a type of that name.
func (l *Library) lacksType(name string) bool {
	return !strings.Contains(name, ":") && !slices.ContainsFunc(l.typeIndex[:], func(x *ast.Index[*Type]) bool { return x.Knows(name) })
}

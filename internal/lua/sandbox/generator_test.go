package sandbox

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	programCount = flag.Int("programs", 300, "how many random programs to compare with lua5.1")
	firstSeed    = flag.Uint64("seed", 1, "the seed of the first random program")
)

func TestRandomProgramsAgreeWithReference(t *testing.T) {
	const batch = 1000
	for done := 0; done < *programCount && !t.Failed(); done += batch {
		programs := make([]string, min(batch, *programCount-done))
		for i := range programs {
			programs[i] = randomProgram(*firstSeed + uint64(done+i))
		}
		compareWithReference(t, programs)
	}
}

// Programs that all failed early would agree without testing anything.
func TestRandomProgramsRunToTheirEnd(t *testing.T) {
	for seed := range uint64(50) {
		if observed := runInSandbox(t, randomProgram(seed)); !strings.HasSuffix(observed, `true "end"`) {
			t.Errorf("%s\n%s", randomProgram(seed), observed)
		}
	}
}

// programPrelude is what every program may use. tidy keeps NaN, whose sign Lua 5.1 shows, and huge
// numbers away from text and indices. print hides the sign of zero, which gopher-lua's operators drop.
const programPrelude = `
local function tidy(x) if x ~= x or x == 0 or math.abs(x) > 1e9 then return 1 end return x end
local function print(...)
  local values = {...}
  for i = 1, select("#", ...) do if values[i] == 0 then values[i] = #"" end end
  _G.print(unpack(values, 1, select("#", ...)))
end
local function pass(...) return ... end
local function upto(n) local i = 0 return function() i = i + 1 if i <= n then return i, i * i end end end
local Class = {}
Class.__index = Class
local function new(v) return setmetatable({v = v}, Class) end
local function value(x) return type(x) == "table" and x.v or x end
function Class:get() return self.v end
function Class:plus(n, ...) return new(self.v + n + select("#", ...)) end
function Class.__add(a, b) return new(value(a) + value(b)) end
function Class.__mod(a, b) return new(value(a) - value(b)) end
function Class.__unm(a) return new(1 - a.v) end
function Class.__eq(a, b) return a.v == b.v end
function Class.__lt(a, b) return a.v < b.v end
function Class.__len() return 99 end
function Class.__concat(a, b) return type(a) .. "&" .. type(b) end
function Class:__call(...) return self.v, ... end
function Class:__tostring() return "<" .. tidy(self.v) .. ">" end
local kept = {}
`

// generator writes a program by expanding templates, in which $ and a letter stand for a rule.
// Programs end because loops are counted and functions call only those defined before them. They
// avoid what Lua leaves open: the order of pairs, lists with holes, and side effects on operands.
type generator struct {
	*rand.Rand
	variables  []generatedVariable
	names      int
	depth      int  // of expressions
	nesting    int  // of blocks
	assignable int  // variables before this one are read-only, because an expression may call this code
	pure       bool // likewise globals and the contents of tables
	inLoop     bool
	hasDots    bool
}

type generatedVariable struct {
	name string
	kind byte
}

func randomProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), hasDots: true}
	var program strings.Builder
	fmt.Fprintf(&program, "-- seed %d%sGN, GA = 3, nil\n", seed, programPrelude)
	for _, kind := range []byte("nnsaalro") {
		program.WriteString(g.declaration(kind) + "\n")
	}
	program.WriteString(g.statements(8 + g.IntN(8)))
	for _, v := range g.variables {
		fmt.Fprintf(&program, "print(%s)\n", strings.ReplaceAll(shown[v.kind], "@", v.name))
	}
	program.WriteString("for i = 1, math.min(#kept, 20) do print(kept[i]()) end\nprint(GN, GA)\nreturn \"end\"")
	return program.String()
}

var shown = map[byte]string{
	'n': "@", 's': "@", 'a': "@", 'l': "unpack(@)", 'r': "@.x, @.y, @.z", 'o': "tostring(@)", 'f': "@(1, 2)",
}

func (g *generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

// expand fills in a template. A capital letter is a variable of that kind, to be assigned.
func (g *generator) expand(template string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(template, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		switch rule := after[0]; {
		case rule == 'b':
			out.WriteString(g.block())
		case rule >= 'A' && rule <= 'Z':
			out.WriteString(g.variable(rule-'A'+'a', g.assignable))
		default:
			out.WriteString(g.expression(rule))
		}
		template = after[1:]
	}
}

const noVariable = "<none>"

func (g *generator) variable(kind byte, from int) string {
	names := []string{}
	for _, v := range g.variables[from:] {
		if v.kind == kind {
			names = append(names, v.name)
		}
	}
	if len(names) == 0 {
		return noVariable
	}
	return g.pick(names)
}

func (g *generator) expression(kind byte) string {
	g.depth++
	defer func() { g.depth-- }()
	rule := expressionRules[kind]
	for {
		var text string
		switch {
		case g.depth <= 3 && len(rule.compound) > 0 && g.IntN(g.depth+1) < 2-g.depth/3:
			text = g.expand(g.pick(rule.compound))
		case g.IntN(3) > 0:
			text = g.variable(kind, 0)
		default:
			text = g.expand(g.pick(rule.simple))
		}
		if !strings.Contains(text, noVariable) && (g.hasDots || !strings.Contains(text, "...")) {
			return text
		}
	}
}

func (g *generator) declare(kind byte) string {
	g.names++
	name := fmt.Sprintf("%c%d", kind, g.names)
	g.variables = append(g.variables, generatedVariable{name, kind})
	return name
}

func (g *generator) declaration(kind byte) string {
	value := g.expression(kind)
	if shadowed := g.variable(kind, g.assignable); shadowed != noVariable && g.IntN(8) == 0 {
		return "local " + shadowed + " = " + value
	}
	return "local " + g.declare(kind) + " = " + value
}

func (g *generator) statements(count int) string {
	var lines strings.Builder
	for count > 0 {
		variables := len(g.variables)
		line := g.statement()
		if strings.Contains(line, noVariable) {
			g.variables = g.variables[:variables]
			continue
		}
		lines.WriteString(line + ";\n")
		count--
	}
	return lines.String()
}

// scope runs write, and then forgets the variables and settings that it added.
func (g *generator) scope(write func() string) string {
	outer := *g
	g.variables = slices.Clone(g.variables)
	g.nesting++
	text := write()
	outer.names = g.names
	*g = outer
	return text
}

func (g *generator) block() string {
	return g.scope(func() string { return "\n" + g.statements(g.IntN(4)) })
}

func (g *generator) statement() string {
	switch choice := g.IntN(20); {
	case choice < 2:
		return g.declaration("nnsaalro"[g.IntN(8)])
	case choice < 3:
		values := g.expand("$a, $m")
		return fmt.Sprintf("local %s, %s, %s = %s", g.declare('a'), g.declare('a'), g.declare('a'), values)
	case choice < 4 && g.inLoop:
		return g.expand("if $c then $b break end")
	case choice < 8:
		return g.expand(g.pick(localStatements))
	case choice < 11 && !g.pure:
		return g.expand(g.pick(impureStatements))
	case choice < 13 || g.nesting >= 3:
		return g.expand("print($a, $m)")
	case choice < 15:
		return g.expand(g.pick(blockStatements))
	case choice < 17:
		return g.scope(g.loop)
	case choice < 18:
		body := g.scope(g.pureFunction)
		return "local function " + g.declare('f') + body
	}
	return g.scope(g.closureUse)
}

func (g *generator) loop() string {
	g.inLoop = true
	body := func() string { return "\n" + g.statements(1+g.IntN(4)) }
	g.names++
	counter := fmt.Sprintf("count%d", g.names)
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("local %[1]s = 0 while %[2]s and %[1]s < 3 do %[1]s = %[1]s + 1 %[3]s end", counter, g.expand("$c"), body())
	case 1:
		return fmt.Sprintf("local %[1]s = 0 repeat %[1]s = %[1]s + 1 %[2]s until %[3]s or %[1]s > 2", counter, body(), g.expand("$c"))
	case 2:
		source := g.expand(g.pick([]string{"ipairs({unpack($l, 1, 3)})", "upto(3)", "next, {$n}", "pairs({$n, $n})", "upto(2), nil, $a"}))
		return fmt.Sprintf("for %s, %s in %s do %s end", g.declare('n'), g.declare('n'), source, body())
	case 3:
		source := g.expand(`($s):sub(1, 3):gmatch(".")`)
		return fmt.Sprintf("for %s in %s do %s end", g.declare('s'), source, body())
	}
	bounds := g.expand(g.pick([]string{"1, 3", "3, 1, -1", "1, tidy($n) % 4", "0.5, 1.5, 0.5", `"1", "2"`, "2, 1", "$c and 1 or 2, 3"}))
	return fmt.Sprintf("for %s = %s do %s end", g.declare('n'), bounds, body())
}

// pureFunction takes two numbers and returns a number first.
func (g *generator) pureFunction() string {
	g.assignable, g.pure, g.inLoop, g.hasDots = len(g.variables), true, false, g.IntN(2) == 0
	parameters := g.declare('n') + ", " + g.declare('n')
	if g.hasDots {
		parameters += ", ..."
	}
	return "(" + parameters + ")\n" + g.statements(g.IntN(4)) +
		g.expand(g.pick([]string{"return $n", "return $n, $m", "return $f($n, $n, $m)", "if $c then return $n end return $n, $a"})) + " end"
}

// closureUse makes a function that changes its upvalues and may fail, and keeps it or calls it.
func (g *generator) closureUse() string {
	g.inLoop, g.hasDots = false, false
	if g.IntN(3) == 0 && !g.pure {
		return g.expand("kept[#kept + 1] = function() $N = $n return $n, $s, $a end")
	}
	function := "function()\n" + g.statements(g.IntN(3)) + g.expand(g.pick(endings)) + "\nend"
	if g.IntN(3) == 0 {
		return "print(xpcall(" + function + ", function(e) return type(e) == 'string' and e .. '!' or e end))"
	}
	return "print(pcall(" + function + "))"
}

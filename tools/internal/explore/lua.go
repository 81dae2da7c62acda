package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/btlua/btlua/host/blackboard"
)

// expectation ends a test with a count of the agent's events over some frames.
type expectation struct {
	event                 string
	frames                int
	comparison, complaint string
}

// test writes a scenario as a scripted test. Text of the mod's appears only in quotes.
func (e *explorer) test(name string, s scenario, expect *expectation) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, "    "+format+"\n", args...) }
	tree := e.Tree.String()
	if len(e.mods.List()) == 1 { // a mod is named after its folder, which may change
		tree = e.Tree.Name
	}
	fmt.Fprintf(&out, "describe(%s, function()\n  it(%s, function()\n", quote(tree), quote(name))
	if e.Scene == nil {
		line("local sim = bt.sim({ hz = %d, seed = %d })", hz, s.seed)
		line("local agent = sim:spawn(%s)", quote(tree))
	} else {
		scene := e.Scene.String()
		if len(e.mods.List()) == 1 {
			scene = e.Scene.Name
		}
		line("local sim = bt.sim({ hz = %d, seed = %d, scene = %s })", hz, s.seed, quote(scene))
		r, _ := e.start(s.seed, e.startAsAsked) // when an agent is spawned can depend on the seed
		if r.began > 0 {
			line("sim:step(%d)", r.began)
		}
		switch {
		case r.agent == nil: // the fault comes first
			s.steps = nil
		case r.began == 0 && r.agent.Pawn() != 0:
			pawn, _ := r.host.Actor(r.agent.Pawn())
			line("local agent = sim:agent(%s)", quote(pawn.Name))
		default:
			line("local agent = sim:agent(%d)", r.agent.ID())
		}
	}
	for _, next := range s.steps {
		switch {
		case next.frames > 0:
			line("sim:step(%d)", next.frames)
		case next.key != nil:
			line("agent.bb%s = %s", index(next.key.Name), literal(next.value))
		case next.value.Type() == 0:
			line("agent:Send(%s)", quote(next.message.name))
		default:
			line("agent:Send(%s, %s)", quote(next.message.name), literal(next.value))
		}
	}
	if expect != nil {
		line("local function count() return #sim:events({ agent = agent.id, event = %s }) end", quote(expect.event))
		line("local before = count()")
		line("sim:step(%d)", expect.frames)
		line("assert(count() - before %s, %s)", expect.comparison, quote(expect.complaint))
	}
	out.WriteString("  end)\nend)\n")
	return out.String()
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	keywords   = strings.Fields(`and break do else elseif end false for function goto if in local nil not or
		repeat return then true until while`)
)

func isName(text string) bool {
	return identifier.MatchString(text) && !slices.Contains(keywords, text)
}

func index(name string) string {
	if isName(name) {
		return "." + name
	}
	return "[" + quote(name) + "]"
}

func literal(v blackboard.Value) string {
	if name, isActor := v.Object().(actorName); isActor {
		return "sim.world:Find(" + quote(string(name)) + ")"
	}
	switch t := v.Type(); {
	case t == 0:
		return "nil"
	case t == blackboard.Bool:
		return strconv.FormatBool(v.Bool())
	case t == blackboard.Vector:
		return fmt.Sprintf("bt.vec(%s, %s, %s)", number(v.Vec().X), number(v.Vec().Y), number(v.Vec().Z))
	case t&blackboard.Number != 0:
		return number(v.Number())
	case t == blackboard.Table:
		return constructor(v.Data())
	}
	return quote(v.Text())
}

func constructor(data *blackboard.Data) string {
	var fields []string
	for _, item := range data.List {
		fields = append(fields, literal(item))
	}
	for _, entry := range data.Entries {
		name := entry.Key.Text()
		if !isName(name) {
			name = "[" + literal(entry.Key) + "]"
		}
		fields = append(fields, name+" = "+literal(entry.Value))
	}
	if fields == nil {
		return "{}"
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

func number(n float64) string {
	if n > -1e15 && n < 1e15 && n == float64(int64(n)) {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

// quote makes a Lua 5.1 string, with nothing in it that a terminal would obey.
func quote(text string) string {
	out := []byte{'"'}
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r != utf8.RuneError && unicode.IsPrint(r):
			out = append(out, text[:size]...)
		default:
			for _, b := range []byte(text[:size]) {
				out = fmt.Appendf(out, `\%03d`, b)
			}
		}
		text = text[size:]
	}
	return string(append(out, '"'))
}

package explore

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tools/internal/cover"
)

// Bounds on the values of one key.
const (
	maxLikely, maxUnlikely = 48, 600
	maxText                = 200
	maxActors              = 16
)

// dictionary is what scenarios are made from.
type dictionary struct {
	keys []*candidates
	// tables has the table keys, which join keys once there are samples.
	tables   map[string]*candidates
	messages []*message
	waits    []int
	// constants holds every number and string of the tree and the Lua files.
	constants map[any]bool
}

// candidates are the values for one key.
type candidates struct {
	key *blackboard.Key
	// likely values are those that the key is compared with. nearby ones stand in a
	// function that names it, and distant ones anywhere in the tree or the Lua files.
	likely, nearby, distant []blackboard.Value
	// closed tells that no other values than the likely ones make sense.
	closed bool
	// heard holds the operands that have been dealt with.
	heard map[any]bool
}

func newDictionary(mods *btlua.Mods, r *run, leave []string) (v dictionary) {
	var functions [][]any
	for _, chunk := range cover.Chunks(mods) {
		functions = append(functions, chunk.Literals()...)
	}
	nodes := nodesUnder(r.agent.Tree())
	var everything []any
	for _, n := range nodes {
		everything = append(everything, nodeLiterals(n)...)
	}
	everything = append(everything, slices.Concat(functions...)...)

	v.tables = map[string]*candidates{}
	for _, ref := range r.keys {
		if slices.Contains(leave, ref.Key().Name) {
			continue
		}
		c := &candidates{key: ref.Key(), heard: map[any]bool{}}
		c.addOwn(r, nodes)
		for _, literals := range functions {
			if slices.Contains(literals, any(c.key.Name)) {
				c.add(&c.nearby, maxUnlikely, literals...)
			}
		}
		c.add(&c.distant, maxUnlikely, everything...)
		if len(c.likely) > 0 {
			v.keys = append(v.keys, c)
		} else if c.key.Type == blackboard.Table {
			v.tables[c.key.Name] = c
		}
	}
	v.addAwaited(nodes, slices.Concat(functions...))
	r.sampleTables()
	v.learnSamples(r.samples)
	v.constants = map[any]bool{}
	for _, literal := range everything {
		v.constants[literal] = true
		if seconds, _ := literal.(float64); seconds > 0 && seconds*hz < maxWait {
			v.waits = append(v.waits, int(seconds*hz)+3)
		}
	}
	slices.Sort(v.waits)
	v.waits = slices.Compact(v.waits)
	return v
}

// nodeLiterals gives those of a node's arguments or, for an If, those within its test.
func nodeLiterals(n *host.Node) []any {
	if test := bindings.TestOf(n); test != nil {
		return test.Literals()
	}
	return literalsOf(n.Args)
}

// isGiven tells whether a node's arguments, or the test of an If, name a key.
func isGiven(n *host.Node, key string) bool {
	return slices.ContainsFunc(n.Args, func(arg *host.Arg) bool { return arg.Key != nil && arg.Key.Name == key }) ||
		slices.Contains(bindings.KeysOfTest(n), key)
}

// literalsOf leaves out enum values, which are mostly settings such as an abort mode.
func literalsOf(args []*host.Arg) (literals []any) {
	for _, arg := range args {
		value := arg.Literal()
		if literal := scalarOf(value); literal != nil && value.Type() != blackboard.Enum && value.IsSet() {
			literals = append(literals, literal)
		}
		for _, tag := range value.Tags() {
			literals = append(literals, tag)
		}
		literals = append(literals, literalsOf(arg.Fields)...)
	}
	return literals
}

// addOwn adds what follows from the key's type, and from the nodes that are given the key.
func (c *candidates) addOwn(r *run, nodes []*host.Node) {
	switch c.key.Type {
	case blackboard.Bool:
		c.close(blackboard.BoolValue(true), blackboard.BoolValue(false))
	case blackboard.Enum:
		for _, name := range c.key.Values {
			c.close(blackboard.StringValue(name))
		}
	case blackboard.Vector:
		c.close(blackboard.Value{}, blackboard.VectorValue(blackboard.Vec{}), blackboard.VectorValue(blackboard.Vec{X: 3, Y: 4}))
		for _, actor := range actorsOf(r.host) {
			c.close(blackboard.VectorValue(actor.Position))
		}
	case blackboard.Actor:
		for _, actor := range actorsOf(r.host) {
			c.close(actorCalled(actor.Name))
		}
		if c.closed {
			c.close(blackboard.Value{})
		}
	case blackboard.Object, blackboard.Table:
		c.close() // their content cannot be guessed
	default:
		c.add(&c.likely, maxLikely, 0.0, "", "x", scalarOf(c.key.Default))
	}
	for _, n := range nodes {
		if !isGiven(n, c.key.Name) {
			continue
		}
		c.add(&c.likely, maxLikely, nodeLiterals(n)...)
		if arg := n.Arg("tree"); n.Type.Name == "RunBehaviorDynamic" && arg.Key != nil && arg.Key.Name == c.key.Name && c.key.Type == blackboard.String {
			c.likely = treeNames(r.host.Library(), n)
			c.close()
		}
	}
}

func (c *candidates) close(values ...blackboard.Value) {
	c.likely, c.closed = append(c.likely, values...), true
}

// treeNames lists what a dynamic subtree task can be given, since any other text is an error.
func treeNames(library *host.Library, n *host.Node) []blackboard.Value {
	names := []blackboard.Value{blackboard.StringValue("")}
	for _, tree := range library.Trees() {
		runsIt := slices.Contains(nodesUnder(tree), n)
		if tree.Mod == n.Mod && !runsIt {
			names = append(names, blackboard.StringValue(tree.Name))
		}
	}
	return names
}

// actorsOf lists a scene's first actors, which a world numbers from 1 if it is the arena.
func actorsOf(h *btlua.Host) (actors []world.Actor) {
	directory, ok := h.World().(world.Directory)
	for id := world.ActorID(1); ok && id <= maxActors; id++ {
		if actor, exists := h.Actor(id); exists && directory.Find(actor.Name) == id {
			actors = append(actors, actor)
		}
	}
	return actors
}

// add puts into a pool those literals that fit the key, and a number's neighbours.
func (c *candidates) add(pool *[]blackboard.Value, limit int, literals ...any) {
	if c.closed {
		return
	}
	offer := func(v blackboard.Value) {
		if _, err := c.key.Convert(v); err == nil && len(*pool) < limit && !slices.ContainsFunc(*pool, v.Equal) {
			*pool = append(*pool, v)
		}
	}
	for _, literal := range literals {
		switch literal := literal.(type) {
		case string:
			if len(literal) <= maxText {
				offer(blackboard.StringValue(literal))
			}
		case float64:
			if !finite(literal) {
				continue
			}
			for _, n := range [...]float64{literal, math.Floor(literal) + 1, math.Ceil(literal) - 1} {
				offer(blackboard.FloatValue(n))
			}
			if c.key.Type == blackboard.Float {
				offer(blackboard.FloatValue(literal + 0.125))
				offer(blackboard.FloatValue(literal - 0.125))
			}
		}
	}
}

// learn takes the operands that are constants of the mod as likely. Others may be the
// time or a distance, of which there is no end, so they go with the nearby values.
func (v *dictionary) learn(operands []operand) {
	for _, c := range v.keys {
		for _, h := range operands {
			if h.key != c.key || c.heard[h.literal] {
				continue
			}
			if c.heard[h.literal] = true; v.constants[h.literal] {
				c.add(&c.likely, maxLikely, h.literal)
			} else {
				c.add(&c.nearby, maxLikely, h.literal)
			}
		}
	}
}

// candidatesOf returns nil for a key that is not written.
func (v *dictionary) candidatesOf(key string) *candidates {
	if i := slices.IndexFunc(v.keys, func(c *candidates) bool { return c.key.Name == key }); i >= 0 {
		return v.keys[i]
	}
	return nil
}

func (v *dictionary) hasInputs() bool { return len(v.keys)+len(v.messages) > 0 }

// input writes a key or sends a message.
func (v *dictionary) input(random *rand.Rand) step {
	i := random.IntN(len(v.keys) + len(v.messages))
	if i < len(v.keys) {
		return v.keys[i].write(random)
	}
	return v.messages[i-len(v.keys)].send(random)
}

func (c *candidates) write(random *rand.Rand) step {
	pool := c.likely
	switch choice := random.IntN(10); {
	case choice < 2 && len(c.nearby) > 0:
		pool = c.nearby
	case choice == 2 && len(c.distant) > 0:
		pool = c.distant
	}
	return step{key: c.key, value: pick(random, pool)}
}

// avoidLastWrite takes the value that was written last out of use, unless its key has few.
func (v *dictionary) avoidLastWrite(steps []step) {
	for _, last := range slices.Backward(steps) {
		for _, c := range v.keys {
			if c.key != last.key {
				continue
			}
			if len(c.likely) > 2 {
				c.likely = slices.DeleteFunc(c.likely, last.value.Equal)
			}
			c.nearby, c.distant = slices.DeleteFunc(c.nearby, last.value.Equal), slices.DeleteFunc(c.distant, last.value.Equal)
			return
		}
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

const maxMessages = 64

// message is one that the agent can be sent.
type message struct {
	name string
	// payloads are samples. Until there is one the payload is a guess: a value for the
	// key into, or else none.
	payloads []blackboard.Value
	into     *candidates
}

// message finds or adds one. It returns nil if there are too many.
func (v *dictionary) message(name string) *message {
	if i := slices.IndexFunc(v.messages, func(m *message) bool { return m.name == name }); i >= 0 {
		return v.messages[i]
	}
	if len(v.messages) == maxMessages {
		return nil
	}
	v.messages = append(v.messages, &message{name: name})
	return v.messages[len(v.messages)-1]
}

// addAwaited adds the messages that built-in nodes wait for, if their payloads can be guessed:
// each goes nowhere or into a key that has candidates, and no Lua file names the message.
func (v *dictionary) addAwaited(nodes []*host.Node, scripted []any) {
	var unknown []string
	for _, n := range nodes {
		if n.Type.Mod != "" || n.Type.Name != "WaitForMessage" && n.Type.Name != "OnMessage" {
			continue
		}
		arg, into := n.Arg("message"), n.Arg("into")
		if arg == nil || into == nil || arg.Key != nil {
			continue
		}
		name := arg.Literal().Text()
		var values *candidates
		if into.Key != nil {
			values = v.candidatesOf(into.Key.Name)
		}
		if into.Key != nil && values == nil || slices.Contains(scripted, any(name)) {
			unknown = append(unknown, name)
		} else if m := v.message(name); m != nil && values != nil {
			m.into = values
		}
	}
	v.messages = slices.DeleteFunc(v.messages, func(m *message) bool { return slices.Contains(unknown, m.name) })
}

func (m *message) send(random *rand.Rand) step {
	switch {
	case len(m.payloads) > 0:
		return step{message: m, value: pick(random, m.payloads)}
	case m.into != nil:
		return step{message: m, value: m.into.write(random).value, guessed: true}
	}
	return step{message: m, guessed: true}
}

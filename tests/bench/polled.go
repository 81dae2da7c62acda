package main

import lua "github.com/yuin/gopher-lua"

const branches = 8

// The polled kinds are the textbook design, made lean: one shared tree that every
// agent ticks from the root in every frame, with a row of numbers for its state.

type verdict uint8

const (
	no verdict = iota
	yes
	busy
)

// turn is one agent's tick. A node's number in row is 0 unless it is busy.
type turn struct {
	agent int
	frame int32
	row   []int32
}

type behaviour interface {
	run(*turn) verdict
	reset(*turn)
}

// priority runs the first of its options that does not say no, and resets the one
// that was busy before.
type priority struct {
	at      int
	options []behaviour
}

func (p *priority) run(t *turn) verdict {
	result, chosen := no, int32(0)
	for result == no && int(chosen) < len(p.options) {
		result = p.options[chosen].run(t)
		chosen++
	}
	if t.row[p.at] != chosen {
		p.reset(t)
	}
	if t.row[p.at] = 0; result == busy {
		t.row[p.at] = chosen
	}
	return result
}

func (p *priority) reset(t *turn) {
	if was := t.row[p.at]; was > 0 {
		p.options[was-1].reset(t)
	}
}

type steps struct {
	at   int
	list []behaviour
}

func (s *steps) run(t *turn) verdict {
	for next := &t.row[s.at]; int(*next) < len(s.list); *next++ {
		if s.list[*next].run(t) == busy { // no step of the workload fails
			return busy
		}
	}
	t.row[s.at] = 0
	return yes
}

func (s *steps) reset(t *turn) {
	s.list[t.row[s.at]].reset(t)
	t.row[s.at] = 0
}

type when struct {
	holds func(agent int) bool
	behaviour
}

func (w *when) run(t *turn) verdict {
	if w.holds(t.agent) {
		return w.behaviour.run(t)
	}
	return no
}

type do func(agent int)

func (d do) run(t *turn) verdict { d(t.agent); return yes }
func (do) reset(*turn)           {}

type pause struct {
	at     int
	frames int32
}

func (p *pause) run(t *turn) verdict {
	switch until := &t.row[p.at]; {
	case *until == 0:
		*until = t.frame + p.frames
	case *until <= t.frame:
		*until = 0
		return yes
	}
	return busy
}

func (p *pause) reset(t *turn) { t.row[p.at] = 0 }

// poller ticks the workload's tree for every agent.
type poller struct {
	root  priority
	width int // of a row
	rows  []int32
	turn  turn
}

func (p *poller) build(agents int, alertIs func(level int) func(agent int) bool, count do) {
	p.width = 1 + 3*branches
	for i := range branches {
		at := 1 + 3*i
		var option behaviour = &steps{at, []behaviour{count, &pause{at + 1, 30}, count, &pause{at + 2, 60}}}
		if i+1 < branches {
			option = &when{alertIs(i + 1), option}
		}
		p.root.options = append(p.root.options, option)
	}
	p.rows = make([]int32, agents*p.width)
}

func (p *poller) step() {
	t := &p.turn
	t.frame++
	for t.agent = 0; t.agent*p.width < len(p.rows); t.agent++ {
		t.row = p.rows[t.agent*p.width:][:p.width]
		p.root.run(t)
	}
}

// polledGo has its leaves in Go.
type polledGo struct {
	poller
	keys []struct{ alert, work int32 }
}

func newPolled() crowd { return &polledGo{} }

func (p *polledGo) spawn(agents int) {
	p.keys = make([]struct{ alert, work int32 }, agents)
	p.build(agents, func(level int) func(int) bool {
		return func(agent int) bool { return p.keys[agent].alert == int32(level) }
	}, func(agent int) { p.keys[agent].work++ })
}

func (p *polledGo) setAlert(agent, alert int) { p.keys[agent].alert = int32(alert) }

func (p *polledGo) work() (total int64) {
	for _, keys := range p.keys {
		total += int64(keys.work)
	}
	return total
}

// polledLua has its leaves in plain gopher-lua, with a table for each agent and
// no sandbox.
type polledLua struct {
	poller
	state *lua.LState
	keys  []*lua.LTable
}

func newPolledLua() crowd { return &polledLua{state: lua.NewState()} }

func (p *polledLua) spawn(agents int) {
	L := p.state
	check(L.DoString(`return function(keys, level) return keys.alert == level end, function(keys) keys.work = keys.work + 1 end`))
	alertIs, count := lua.P{Fn: L.Get(1), NRet: 1, Protect: true}, lua.P{Fn: L.Get(2), Protect: true}
	for agent := range agents {
		p.keys = append(p.keys, L.CreateTable(0, 2))
		p.keys[agent].RawSetString("work", lua.LNumber(0))
		p.setAlert(agent, 0)
	}
	p.build(agents, func(level int) func(int) bool {
		boxed := lua.LValue(lua.LNumber(level))
		return func(agent int) bool {
			check(L.CallByParam(alertIs, p.keys[agent], boxed))
			answer := L.Get(-1)
			L.Pop(1)
			return answer == lua.LTrue
		}
	}, func(agent int) { check(L.CallByParam(count, p.keys[agent])) })
}

func (p *polledLua) setAlert(agent, alert int) {
	p.keys[agent].RawSetString("alert", lua.LNumber(alert))
}

func (p *polledLua) work() (total int64) {
	for _, keys := range p.keys {
		total += int64(keys.RawGetString("work").(lua.LNumber))
	}
	return total
}

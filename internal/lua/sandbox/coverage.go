package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// A Follower learns what code runs. Having one makes scripts slower, and changes nothing else.
type Follower struct {
	// Counters is asked once for each function that runs, given the line of each instruction as
	// Chunk.Lines has it. The VM counts each instruction's runs in the slice that it returns.
	Counters func(file string, lines []int) []int64

	// Compared, if set, is told of each ==, < and <= between two float64s or two strings.
	Compared func(file string, line int, left, right any)

	counters map[*lua.FunctionProto][]int64
	last     *lua.FunctionProto
	ofLast   []int64
}

func (w *Follower) follow(t *thread, f *frame, i compile.Instruction) {
	p := f.Fn.Proto
	if p != w.last {
		if w.counters == nil {
			w.counters = map[*lua.FunctionProto][]int64{}
		}
		if w.counters[p] == nil {
			w.counters[p] = w.Counters(p.SourceName, compile.Lines(p))
		}
		w.last, w.ofLast = p, w.counters[p]
	}
	w.ofLast[f.Pc-1]++
	if op := i.Op(); w.Compared != nil && (op == lua.OP_EQ || op == lua.OP_LT || op == lua.OP_LE) {
		if left, right := t.operand(f, i.B()), t.operand(f, i.C()); left.Type() == right.Type() && compile.Scalar(left) != nil {
			w.Compared(p.SourceName, p.DbgSourcePositions[f.Pc-1], compile.Scalar(left), compile.Scalar(right))
		}
	}
}

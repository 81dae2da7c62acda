package sandbox

import (
	lua "github.com/yuin/gopher-lua"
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

func (w *Follower) follow(t *thread, f *frame, i instruction) {
	p := f.Fn.Proto
	if p != w.last {
		if w.counters == nil {
			w.counters = map[*lua.FunctionProto][]int64{}
		}
		if w.counters[p] == nil {
			w.counters[p] = w.Counters(p.SourceName, linesOf(p))
		}
		w.last, w.ofLast = p, w.counters[p]
	}
	w.ofLast[f.Pc-1]++
	if op := i.op(); w.Compared != nil && (op == lua.OP_EQ || op == lua.OP_LT || op == lua.OP_LE) {
		if left, right := t.operand(f, i.b()), t.operand(f, i.c()); left.Type() == right.Type() && scalar(left) != nil {
			w.Compared(p.SourceName, p.DbgSourcePositions[f.Pc-1], scalar(left), scalar(right))
		}
	}
}

// scalar returns a number as a float64, a string as a string, and else nil.
func scalar(v lua.LValue) any {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v)
	case lua.LString:
		return string(v)
	}
	return nil
}

// linesOf gives 0 for what the compiler adds at an "else" or an "end", which may be out of reach.
func linesOf(p *lua.FunctionProto) []int {
	lines := make([]int, len(p.Code))
	for pc := 0; pc < len(p.Code)-1; pc += instruction(p.Code[pc]).width(p) {
		if op := instruction(p.Code[pc]).op(); op != lua.OP_JMP && op != lua.OP_CLOSE {
			lines[pc] = p.DbgSourcePositions[pc]
		}
	}
	return lines
}

// Lines gives, for each function of the file, the line of each instruction, or 0 for one that
// stands for nothing that was written.
func (c *Chunk) Lines() (functions [][]int) {
	eachFunction(c.proto, func(p *lua.FunctionProto) { functions = append(functions, linesOf(p)) })
	return functions
}

// Literals gives, for each function of the file, its numbers as float64s, and its strings and the
// names of the fields that it uses.
func (c *Chunk) Literals() (functions [][]any) {
	eachFunction(c.proto, func(p *lua.FunctionProto) {
		var literals []any
		for _, constant := range p.Constants {
			if literal := scalar(constant); literal != nil {
				literals = append(literals, literal)
			}
		}
		functions = append(functions, literals)
	})
	return functions
}

func eachFunction(p *lua.FunctionProto, visit func(*lua.FunctionProto)) {
	visit(p)
	for _, inner := range p.FunctionPrototypes {
		eachFunction(inner, visit)
	}
}

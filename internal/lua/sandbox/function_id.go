package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

// functionID tells a function by its code, so that it is still known after edits around it.
type functionID struct {
	file string // the Chunk's Path
	// code covers the function's own instructions, and deep also the functions within it.
	// Neither depends on comments or line numbers.
	code, deep uint64
	// The file has twins functions with this code, of which this is number rank.
	twins, rank int
}

// functionInfo is a prototype's last constant. No instruction looks there, and it lives exactly as
// long as the code does.
type functionInfo struct {
	functionID
	// fileLevel tells, for each upvalue, whether it is a local of the file itself.
	fileLevel []bool
	// Version 1 of saves knows a function by the Chunk's SourceHash and its index there.
	source uint64
	index  int
}

func infoOf(p *lua.FunctionProto) *functionInfo {
	return p.Constants[len(p.Constants)-1].(*lua.LUserData).Value.(*functionInfo)
}

// identify gives each function of a chunk its functionInfo.
func (c *Chunk) identify(source []byte) {
	hash := sha256.New()
	hash.Write(source)
	c.functions = []*lua.FunctionProto{c.proto}
	for i := 0; i < len(c.functions); i++ {
		c.functions = append(c.functions, c.functions[i].FunctionPrototypes...)
		_ = binary.Write(hash, binary.LittleEndian, codeOf(c.functions[i])) // a hash never fails
	}
	sourceHash, twins := binary.LittleEndian.Uint64(hash.Sum(nil)), map[uint64]int{}
	for i, p := range c.functions {
		info := &functionInfo{functionID: functionID{file: c.Name(), code: hashCode(p)}, source: sourceHash, index: i}
		info.rank = twins[info.code]
		twins[info.code]++
		p.Constants = append(p.Constants, &lua.LUserData{Value: info, Metatable: lua.LNil})
	}
	for _, p := range slices.Backward(c.functions) {
		info := infoOf(p)
		info.twins, info.deep = twins[info.code], info.code
		for _, inner := range p.FunctionPrototypes {
			info.deep = mix(info.deep, infoOf(inner).deep)
		}
	}
	for _, p := range c.functions {
		findFileLevel(p, p == c.proto)
	}
}

func hashCode(p *lua.FunctionProto) uint64 {
	hash := fnv.New64a()
	_ = binary.Write(hash, binary.LittleEndian, codeOf(p)) // a hash never fails
	fmt.Fprintf(hash, "%d %d %q", p.NumParameters, p.IsVarArg, p.DbgUpvalues)
	for _, constant := range p.Constants {
		if fn, isIntrinsic := constant.(*lua.LFunction); isIntrinsic {
			fmt.Fprint(hash, fn == intrinsics[concatIntrinsic])
		} else {
			fmt.Fprintf(hash, "%d%q", constant.Type(), constant)
		}
	}
	return hash.Sum64()
}

// mix makes one hash of two, in which their order counts.
func mix(a, b uint64) uint64 {
	h := (a ^ a>>29) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32 ^ b) * 0xbf58476d1ce4e5b9
	return h ^ h>>31
}

// findFileLevel fills in fileLevel for the functions that p makes. Each word after an OP_CLOSURE
// passes on either a local of p or one of p's own upvalues.
func findFileLevel(p *lua.FunctionProto, isFile bool) {
	code := codeOf(p)
	for pc := 0; pc < len(code); pc += instruction(code[pc]).width(p) {
		if i := instruction(code[pc]); i.op() == lua.OP_CLOSURE {
			inner := infoOf(p.FunctionPrototypes[i.bx()])
			for _, word := range code[pc+1 : pc+i.width(p)] {
				from := instruction(word)
				inner.fileLevel = append(inner.fileLevel, isFile || from.op() == lua.OP_GETUPVAL && infoOf(p).fileLevel[from.b()])
			}
		}
	}
}

// SetPath gives the file's path within its mod. Unlike its name, that is the same wherever the mod
// lies. It must come before the chunk is shared.
func (c *Chunk) SetPath(path string) {
	for _, p := range c.functions {
		infoOf(p).file = path
	}
}

// SourceHash is equal for two chunks of the same text.
func (c *Chunk) SourceHash() uint64 { return infoOf(c.proto).source }

// CodeHash is equal for two chunks that differ only in comments and layout.
func (c *Chunk) CodeHash() uint64 { return infoOf(c.proto).deep }

func (id functionID) write(w *wire.Writer) {
	w.Text(id.file)
	w.Hash(id.code)
	w.Hash(id.deep)
	w.Count(id.twins)
	w.Count(id.rank)
}

func readFunctionID(r *wire.Reader) functionID {
	id := functionID{file: r.Text(), code: r.Hash(), deep: r.Hash()}
	id.twins, _ = r.Below(maxFunctions + 2)
	id.rank, _ = r.Below(id.twins)
	return id
}

// functionIndex finds the functions of one mod's files.
type functionIndex struct {
	inFile   map[functionID][]*lua.FunctionProto // by file and code
	exact    map[functionID]*lua.FunctionProto   // by deep, with a file and without
	bySource map[uint64]*Chunk
}

func newFunctionIndex(chunks []*Chunk) *functionIndex {
	x := &functionIndex{map[functionID][]*lua.FunctionProto{}, map[functionID]*lua.FunctionProto{}, map[uint64]*Chunk{}}
	for _, c := range chunks {
		x.bySource[c.SourceHash()] = c
		for _, p := range c.functions[1:] {
			id := infoOf(p)
			key := functionID{file: id.file, code: id.code}
			x.inFile[key] = append(x.inFile[key], p)
			x.exact[functionID{file: id.file, deep: id.deep}], x.exact[functionID{deep: id.deep}] = p, p
		}
	}
	return x
}

// find returns the function whose own code is still that of id, or nil. Twins may differ in the
// functions within them, so if those have changed too, only its rank tells which one it is.
func (x *functionIndex) find(id functionID) *lua.FunctionProto {
	var ranked *lua.FunctionProto
	if twins := x.inFile[functionID{file: id.file, code: id.code}]; len(twins) == id.twins && id.rank < id.twins {
		if ranked = twins[id.rank]; infoOf(ranked).deep == id.deep {
			return ranked
		}
	}
	return cmp.Or(x.exact[functionID{file: id.file, deep: id.deep}], x.exact[functionID{deep: id.deep}], ranked)
}

// findBySource is find for version 1 of saves.
func (x *functionIndex) findBySource(source, index uint64) *lua.FunctionProto {
	if c := x.bySource[source]; c != nil && index > 0 && index < uint64(len(c.functions)) {
		return c.functions[index]
	}
	return nil
}

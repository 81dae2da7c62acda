package compile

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

// FunctionID identifies a function by its code, so that it is still found after edits around it.
type FunctionID struct {
	File string // see SetPath
	// Code is a hash of the function's own instructions, and Deep also of the functions within it.
	// Neither depends on comments or line numbers.
	Code, Deep uint64
	// copies counts the functions in the file with this Code, and rank is the place of this one among them.
	copies, rank int
}

// FunctionInfo is a prototype's last constant. No instruction looks there, and it lives exactly as
// long as the code does.
type FunctionInfo struct {
	FunctionID
	// FileLevel tells, for each upvalue, whether it is a local of the file itself.
	FileLevel []bool
	// Version 1 of saves knows a function by the File's SourceHash and its index there.
	Source uint64
	Index  int
}

// InfoOf returns what is known of a compiled function.
func InfoOf(p *lua.FunctionProto) *FunctionInfo {
	return p.Constants[len(p.Constants)-1].(*lua.LUserData).Value.(*FunctionInfo)
}

// identify gives each function of a file its FunctionInfo.
func (c *File) identify(source []byte, intrinsics Intrinsics) {
	hash := sha256.New()
	hash.Write(source)
	c.functions = []*lua.FunctionProto{c.Proto}
	for i := 0; i < len(c.functions); i++ {
		c.functions = append(c.functions, c.functions[i].FunctionPrototypes...)
		_ = binary.Write(hash, binary.LittleEndian, Code(c.functions[i])) // a hash never fails
	}
	sourceHash, copies := binary.LittleEndian.Uint64(hash.Sum(nil)), map[uint64]int{}
	for i, p := range c.functions {
		info := &FunctionInfo{FunctionID: FunctionID{File: c.Name(), Code: hashCode(p, intrinsics)}, Source: sourceHash, Index: i}
		info.rank = copies[info.Code]
		copies[info.Code]++
		p.Constants = append(p.Constants, &lua.LUserData{Value: info, Metatable: lua.LNil})
	}
	for _, p := range slices.Backward(c.functions) {
		info := InfoOf(p)
		info.copies, info.Deep = copies[info.Code], info.Code
		for _, inner := range p.FunctionPrototypes {
			info.Deep = Mix(info.Deep, InfoOf(inner).Deep)
		}
	}
	for _, p := range c.functions {
		findFileLevel(p, p == c.Proto)
	}
}

func hashCode(p *lua.FunctionProto, intrinsics Intrinsics) uint64 {
	hash := fnv.New64a()
	_ = binary.Write(hash, binary.LittleEndian, Code(p)) // a hash never fails
	fmt.Fprintf(hash, "%d %d %q", p.NumParameters, p.IsVarArg, p.DbgUpvalues)
	for _, constant := range p.Constants {
		if fn, isIntrinsic := constant.(*lua.LFunction); isIntrinsic {
			fmt.Fprint(hash, fn == intrinsics[ConcatIntrinsic])
		} else {
			fmt.Fprintf(hash, "%d%q", constant.Type(), constant)
		}
	}
	return hash.Sum64()
}

// Mix makes one hash of two, in which their order counts.
func Mix(a, b uint64) uint64 {
	h := (a ^ a>>29) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32 ^ b) * 0xbf58476d1ce4e5b9
	return h ^ h>>31
}

// findFileLevel fills in FileLevel for the functions that p makes. Each word after an OP_CLOSURE
// passes on either a local of p or one of p's own upvalues.
func findFileLevel(p *lua.FunctionProto, isFile bool) {
	code := Code(p)
	for pc := 0; pc < len(code); pc += Instruction(code[pc]).Width(p) {
		if i := Instruction(code[pc]); i.Op() == lua.OP_CLOSURE {
			inner := InfoOf(p.FunctionPrototypes[i.Bx()])
			for _, word := range code[pc+1 : pc+i.Width(p)] {
				from := Instruction(word)
				inner.FileLevel = append(inner.FileLevel, isFile || from.Op() == lua.OP_GETUPVAL && InfoOf(p).FileLevel[from.B()])
			}
		}
	}
}

// SetPath gives the file's path within its mod. Unlike its name, that is the same wherever the mod
// lies. It must come before the file is shared.
func (c *File) SetPath(path string) {
	for _, p := range c.functions {
		InfoOf(p).File = path
	}
}

// SourceHash is equal for two files of the same text.
func (c *File) SourceHash() uint64 { return InfoOf(c.Proto).Source }

// CodeHash is equal for two files that differ only in comments and layout.
func (c *File) CodeHash() uint64 { return InfoOf(c.Proto).Deep }

// Write adds the id to a save.
func (id FunctionID) Write(w *wire.Writer) {
	w.Text(id.File)
	w.Hash(id.Code)
	w.Hash(id.Deep)
	w.Count(id.copies)
	w.Count(id.rank)
}

// ReadFunctionID undoes Write.
func ReadFunctionID(r *wire.Reader) FunctionID {
	id := FunctionID{File: r.Text(), Code: r.Hash(), Deep: r.Hash()}
	id.copies, _ = r.Below(maxFunctions + 2)
	id.rank, _ = r.Below(id.copies)
	return id
}

// FunctionIndex finds the functions of one mod's files.
type FunctionIndex struct {
	inFile   map[FunctionID][]*lua.FunctionProto // by File and Code
	exact    map[FunctionID]*lua.FunctionProto   // by Deep, with a File and without
	bySource map[uint64]*File
}

// NewFunctionIndex indexes the given files.
func NewFunctionIndex(files []*File) *FunctionIndex {
	x := &FunctionIndex{map[FunctionID][]*lua.FunctionProto{}, map[FunctionID]*lua.FunctionProto{}, map[uint64]*File{}}
	for _, c := range files {
		x.bySource[c.SourceHash()] = c
		for _, p := range c.functions[1:] {
			id := InfoOf(p)
			key := FunctionID{File: id.File, Code: id.Code}
			x.inFile[key] = append(x.inFile[key], p)
			x.exact[FunctionID{File: id.File, Deep: id.Deep}], x.exact[FunctionID{Deep: id.Deep}] = p, p
		}
	}
	return x
}

// Find returns the function whose own code is still that of id, or nil. Copies may differ in the
// functions within them, so if those have changed too, only its rank tells which one it is.
func (x *FunctionIndex) Find(id FunctionID) *lua.FunctionProto {
	var ranked *lua.FunctionProto
	if copies := x.inFile[FunctionID{File: id.File, Code: id.Code}]; len(copies) == id.copies && id.rank < id.copies {
		if ranked = copies[id.rank]; InfoOf(ranked).Deep == id.Deep {
			return ranked
		}
	}
	return cmp.Or(x.exact[FunctionID{File: id.File, Deep: id.Deep}], x.exact[FunctionID{Deep: id.Deep}], ranked)
}

// FindBySource is Find for version 1 of saves.
func (x *FunctionIndex) FindBySource(source, index uint64) *lua.FunctionProto {
	if c := x.bySource[source]; c != nil && index > 0 && index < uint64(len(c.functions)) {
		return c.functions[index]
	}
	return nil
}

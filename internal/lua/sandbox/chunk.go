package sandbox

import (
	"github.com/btlua/btlua/internal/lua/compile"
)

// Chunk is a file that was compiled with this package's intrinsics, and so one that an Env can run.
type Chunk struct{ *compile.File }

var intrinsics = compile.Intrinsics{
	compile.ConcatIntrinsic: pure(goFunction(concatenate)),
	compile.PackIntrinsic:   goFunction(packArguments),
}

// Compile compiles Lua 5.1 source. The name, such as "nodes/guard.lua", appears in errors.
func Compile(name string, source []byte) (*Chunk, *Error) {
	if errLayout != nil {
		return nil, &Error{File: name, Line: 1, Code: "go-error", Message: errLayout.Error()}
	}
	file, err := compile.Source(name, source, intrinsics)
	if err != nil {
		return nil, &Error{File: name, Line: err.Line, Column: err.Column, Code: err.Cause.Code, Message: err.Cause.Text, Hint: err.Cause.Hint}
	}
	return &Chunk{file}, nil
}

func indexFunctions(chunks []*Chunk) *compile.FunctionIndex {
	files := make([]*compile.File, len(chunks))
	for i, c := range chunks {
		files[i] = c.File
	}
	return compile.NewFunctionIndex(files)
}

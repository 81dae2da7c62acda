package sandbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// maxSourceBytes keeps the parser's stack affordable, which can grow by 300 bytes for each one read.
const maxSourceBytes = 512 << 10

// Chunk is a compiled file. It never changes, so VMs on any goroutines can share it.
type Chunk struct {
	proto     *lua.FunctionProto
	functions []*lua.FunctionProto // breadth first, so the file itself is the first
}

// CheckLayout returns an error if the program was built with a gopher-lua that the sandbox does
// not fit. Nothing else in this package may then be used.
func CheckLayout() error { return errLayout }

// Compile compiles Lua 5.1 source. The name, such as "nodes/guard.lua", appears in errors.
func Compile(name string, source []byte) (*Chunk, *Error) {
	if errLayout != nil {
		return nil, &Error{File: name, Line: 1, Code: "go-error", Message: errLayout.Error()}
	}
	if len(source) > maxSourceBytes {
		return nil, &Error{File: name, Line: 1, Code: "too-large", Message: fmt.Sprintf("file is too large: the limit is %d KiB", maxSourceBytes>>10)}
	}
	source = stripPreamble(source)
	chunk, failure := compile(name, source, false)
	if failure != nil && failure.Message == lostBatch {
		return compile(name, source, true)
	}
	return chunk, failure
}

func compile(name string, source []byte, spareLocals bool) (chunk *Chunk, failure *Error) {
	statements, err := parse.Parse(bytes.NewReader(source), name)
	if err != nil {
		return nil, syntaxError(name, source, err)
	}

	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *Error:
			problem.File = name
			failure = withColumn(problem, source)
		default:
			failure = &Error{File: name, Line: 1, Code: "syntax", Message: fmt.Sprintf("cannot compile this file: %v", problem)}
		}
	}()
	// No file can contain its own hash, so none of its strings is mistaken for an intrinsic.
	r := &rewriter{intrinsicPrefix: fmt.Sprintf("%x", sha256.Sum256(source)), spareLocals: spareLocals}
	proto, err := lua.Compile(r.file(statements), name)
	if compileErr, ok := errors.AsType[*lua.CompileError](err); ok {
		compileErr.Line = r.mentions.realLine(compileErr.Line)
	}
	if err != nil {
		return nil, syntaxError(name, source, err)
	}
	r.mentions.nameLocals(proto)
	repair(proto, r.intrinsicPrefix)
	chunk = &Chunk{proto: proto}
	chunk.identify(source)
	return chunk, nil
}

// reject ends the compilation with an error.
func reject(line int, format string, args ...any) {
	panic(&Error{Line: max(line, 1), Code: "syntax", Message: fmt.Sprintf(format, args...)})
}

// stripPreamble removes a byte order mark and the text of a #! line.
func stripPreamble(source []byte) []byte {
	source = bytes.TrimPrefix(source, []byte("\xef\xbb\xbf"))
	if !bytes.HasPrefix(source, []byte("#")) {
		return source
	}
	if end := bytes.IndexAny(source, "\r\n"); end >= 0 {
		return source[end:]
	}
	return nil
}

// Name returns the name that the chunk was compiled under.
func (c *Chunk) Name() string { return c.proto.SourceName }

package compile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/internal/fault"
)

// maxSourceBytes keeps the parser's stack affordable, which can grow by 300 bytes for each one read.
const maxSourceBytes = 512 << 10

// maxNameBytes is how much of a name an error quotes.
const maxNameBytes = 60

// File is a compiled file. It never changes, so VMs on any goroutines can share it.
type File struct {
	Proto     *lua.FunctionProto
	functions []*lua.FunctionProto // breadth first, so Proto is the first
}

// Name returns the name that the file was compiled under.
func (c *File) Name() string { return c.Proto.SourceName }

// Error says where and why a file does not compile. Column is 0 if it is not known.
type Error struct {
	Line, Column int
	Cause        *fault.Error
}

// Source compiles Lua 5.1 source under a name such as "nodes/guard.lua".
func Source(name string, source []byte, intrinsics Intrinsics) (*File, *Error) {
	if len(source) > maxSourceBytes {
		return nil, &Error{Line: 1, Cause: fault.New("too-large", "file is too large: the limit is %d KiB", maxSourceBytes>>10)}
	}
	source = stripPreamble(source)
	file, failure := attempt(name, source, intrinsics, false)
	if failure != nil && errors.Is(failure.Cause, errLostBatch) {
		return attempt(name, source, intrinsics, true)
	}
	return file, failure
}

func attempt(name string, source []byte, intrinsics Intrinsics, spareLocals bool) (file *File, failure *Error) {
	statements, err := parse.Parse(bytes.NewReader(source), name)
	if err != nil {
		return nil, syntaxError(source, err)
	}

	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *Error:
			failure = withColumn(problem, source)
		default:
			failure = &Error{Line: 1, Cause: fault.New("syntax", "cannot compile this file: %v", problem)}
		}
	}()
	// No file can contain its own hash, so none of its strings is mistaken for an intrinsic.
	r := &rewriter{intrinsicPrefix: fmt.Sprintf("%x", sha256.Sum256(source)), spareLocals: spareLocals}
	statements = r.file(statements)
	blocks := markBlocks(statements)
	proto, err := lua.Compile(statements, name)
	if compileErr, ok := errors.AsType[*lua.CompileError](err); ok { // it returns no other kind
		reject(r.uses.realLine(blocks.line(compileErr.Line)), cmp.Or(compilerLimits[compileErr.Message], fault.New("syntax", "%s", compileErr.Message)))
	}
	EachFunction(proto, blocks.endLocals)
	EachFunction(proto, r.uses.nameLocals)
	EachFunction(proto, func(p *lua.FunctionProto) { repair(p, r.intrinsicPrefix, intrinsics) })
	file = &File{Proto: proto}
	file.identify(source, intrinsics)
	return file, nil
}

// reject ends the compilation with an error.
func reject(line int, cause *fault.Error) { panic(&Error{Line: max(line, 1), Cause: cause}) }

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

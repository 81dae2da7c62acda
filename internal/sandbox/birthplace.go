package sandbox

import (
	"crypto/sha256"
	"encoding/binary"

	lua "github.com/yuin/gopher-lua"
)

// birthplace says which function of which file a prototype is. It is the prototype's last constant,
// where no instruction looks, so it lives exactly as long as the code does.
type birthplace struct {
	file  uint64 // the Chunk's Hash
	index int
}

// stamp gives each function of a chunk its birthplace. The hash covers the compiled code too, since a
// saved call holds positions in that.
func (c *Chunk) stamp(source []byte) {
	hash := sha256.New()
	hash.Write(source)
	c.functions = []*lua.FunctionProto{c.proto}
	for i := 0; i < len(c.functions); i++ {
		c.functions = append(c.functions, c.functions[i].FunctionPrototypes...)
		_ = binary.Write(hash, binary.LittleEndian, codeOf(c.functions[i])) // a hash never fails
	}
	c.hash = binary.LittleEndian.Uint64(hash.Sum(nil))
	for i, p := range c.functions {
		p.Constants = append(p.Constants, &lua.LUserData{Value: birthplace{c.hash, i}, Metatable: lua.LNil})
	}
}

// Hash is equal for two chunks of the same source.
func (c *Chunk) Hash() uint64 { return c.hash }

func birthplaceOf(p *lua.FunctionProto) birthplace {
	return p.Constants[len(p.Constants)-1].(*lua.LUserData).Value.(birthplace)
}

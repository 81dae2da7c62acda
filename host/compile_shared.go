package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// sharedDefaults sees to it that a shared key starts alike whichever tree runs first.
type sharedDefaults struct {
	// given holds the first declaration with a default, and lacking all without one.
	given   map[string]declared
	lacking []*blackboard.Key
}

func (c *compiler) noteSharedDefault(key *blackboard.Key, f ast.Field) {
	fields, _ := f.Value.Data.([]ast.Field)
	at := slices.IndexFunc(fields, func(field ast.Field) bool { return field.Name == "default" })
	switch first, known := c.given[key.Name]; {
	case at < 0:
		c.lacking = append(c.lacking, key)
	case !known:
		if c.given == nil {
			c.given = map[string]declared{}
		}
		c.given[key.Name] = declared{key, fields[at].Pos}
	case first.key.Agrees(key) && !first.key.Default.Equal(key.Default):
		c.faults.Warnf("todo", fields[at].Pos, "the shared key %q starts as %.60s here, but as %.60s at %s; give its default in one tree",
			key.Name, key.Default, first.key.Default, first.pos)
	}
}

func (c *compiler) spreadSharedDefaults() {
	for _, key := range c.lacking {
		if first, known := c.given[key.Name]; known && first.key.Agrees(key) {
			key.Default = first.key.Default
		}
	}
}

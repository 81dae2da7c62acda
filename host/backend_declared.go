package host

import "github.com/btlua/btlua/host/diag"

// Declared tells which mod declares one of a tree's Keys, and where.
func (Backend) Declared(t *Tree, key int) (mod string, at diag.Pos) {
	return t.declared[key].mod, t.declared[key].pos
}

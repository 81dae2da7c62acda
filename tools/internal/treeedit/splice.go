package treeedit

import (
	"bytes"
	"errors"
	"slices"
)

// Splice replaces one stretch of a file's bytes.
type Splice struct {
	at       int
	old, new []byte
}

// Size is the number of bytes that the splice holds; 0 if it changes nothing.
func (s Splice) Size() int { return len(s.old) + len(s.new) }

// spliceBetween returns the shortest splice that turns from into to.
func spliceBetween(from, to []byte) Splice {
	at := 0
	for at < len(from) && at < len(to) && from[at] == to[at] {
		at++
	}
	from, to = from[at:], to[at:]
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return Splice{at, bytes.Clone(from), bytes.Clone(to)}
}

// Apply carries out the Undo of the change that gave f. The Undo of the result
// makes that change again.
func (f *File) Apply(s Splice) (Change, error) {
	if s.at > len(f.Data) || !bytes.HasPrefix(f.Data[s.at:], s.old) {
		return Change{}, errors.New("the text is no longer as that edit left it")
	}
	next, err := Parse(f.Name, slices.Concat(f.Data[:s.at], s.new, f.Data[s.at+len(s.old):]))
	return Change{File: next, Undo: Splice{s.at, s.new, s.old}}, err
}

package main

import "github.com/btlua/btlua"

// packed holds one kind of component with no gaps, as an ECS does. Adding and removing
// move the items, so a pointer from find is good only until then.
type packed[T any] struct {
	items  []T
	owners []btlua.ActorID
	index  map[btlua.ActorID]int
}

func (p *packed[T]) add(id btlua.ActorID, item T) {
	if p.index == nil {
		p.index = map[btlua.ActorID]int{}
	}
	p.index[id] = len(p.items)
	p.items, p.owners = append(p.items, item), append(p.owners, id)
}

// find returns nil for an actor without the component.
func (p *packed[T]) find(id btlua.ActorID) *T {
	if i, ok := p.index[id]; ok {
		return &p.items[i]
	}
	return nil
}

// remove fills the gap with the last item.
func (p *packed[T]) remove(id btlua.ActorID) {
	i, ok := p.index[id]
	if !ok {
		return
	}
	last := len(p.items) - 1
	p.items[i], p.owners[i] = p.items[last], p.owners[last]
	p.index[p.owners[i]] = i
	p.items, p.owners = p.items[:last], p.owners[:last]
	delete(p.index, id)
}

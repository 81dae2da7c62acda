package query

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
)

// scratch is the memory that one node uses again from run to run, for all of a
// host's agents.
type scratch struct {
	// These are filled and read with no script running in between.
	places    []world.Place
	near      []world.ActorID
	arguments []world.Argument
	// idle holds the runs that are not in use. A scripted step can set off the same
	// node again, which then takes another.
	idle []*run
	// inputs are for the queries that a key has named.
	inputs map[*query][]input
}

func scratchOf(c host.Context) *scratch {
	s, ok := (*c.Cache()).(*scratch)
	if !ok {
		s = &scratch{inputs: map[*query][]input{}}
		*c.Cache() = s
	}
	return s
}

func (s *scratch) takeRun() *run {
	last := len(s.idle) - 1
	if last < 0 {
		return &run{}
	}
	r := s.idle[last]
	s.idle = s.idle[:last]
	return r
}

func (s *scratch) putRun(r *run) {
	clear(r.values) // which would keep tables and objects alive
	s.idle = append(s.idle, r)
}

package world

import "github.com/btlua/btlua/host/blackboard"

// QueryID names one run of a query. It is never 0.
type QueryID uint32

// Argument is a value for one of a query's parameters.
type Argument struct {
	Name  string
	Value blackboard.Value
}

// Item is one of a query's answers.
type Item struct {
	Place
	// Score is higher for a better item.
	Score float64
}

// Queries is a game's own system of environment queries. The queries that mods
// define do not need it: they run on the other interfaces.
type Queries interface {
	// BeginQuery must not keep arguments. An unknown query is an error.
	BeginQuery(pawn ActorID, query string, arguments []Argument) (QueryID, error)
	// QueryAnswer returns the items, best first, once the query is done. It is not
	// asked again after that.
	QueryAnswer(query QueryID) (items []Item, done bool)
	CancelQuery(query QueryID)
}

package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Catalog is a set of compiled queries. It never changes, so hosts on many
// goroutines can share it.
type Catalog struct {
	steps             []*Step
	generators, tests *ast.Index[*Step]
	queries           *ast.Index[*query]
	// defined has the name of each query of a mod, both bare and as "mod:name".
	defined map[string]bool
	// names are those to suggest: the mods' and the game's.
	names       []string
	gameQueries []string
	types       []*host.Type
}

// Compile checks and compiles queries, and returns every fault that it finds.
// depends lists every mod, with the mods whose names it may use; steps adds to the
// built-in ones; gameQueries names what the game's world is known to answer.
//
// The catalog is never nil, so that trees can be checked in spite of faults here.
func Compile(depends map[string][]string, steps []*Step, defs []*Def, gameQueries []string) (*Catalog, fault.List) {
	c := &Catalog{
		generators:  ast.NewIndex[*Step]("generator", depends),
		tests:       ast.NewIndex[*Step]("test", depends),
		queries:     ast.NewIndex[*query]("query", depends),
		defined:     map[string]bool{},
		names:       slices.Clone(gameQueries),
		gameQueries: slices.Clone(gameQueries),
	}
	var faults fault.List
	for _, step := range slices.Concat([]*Step{grid, ring, actors, distance, pathLength, visible, unclaimed, dot, random}, steps) {
		c.addStep(step, &faults)
	}
	slices.SortStableFunc(c.steps, func(a, b *Step) int {
		return cmp.Or(cmp.Compare(a.Mod, b.Mod), cmp.Compare(a.kind(), b.kind()), cmp.Compare(a.Name, b.Name))
	})
	for _, def := range defs {
		if old, twice := c.queries.Add(def.Mod, def.Name, c.compileQuery(def, &faults)); twice {
			faults.Errorf("duplicate", def.Pos, "the query %q is already defined in %s", def.Name, old.def.Pos.File)
		}
		c.defined[def.Name], c.defined[def.Mod+":"+def.Name] = true, true
		c.names = append(c.names, def.Name)
	}
	c.types = []*host.Type{c.taskType(), c.serviceType(), c.claimType()}
	return c, faults.Sorted()
}

// Types returns the node types RunEQSQuery, RunEQS and Claim, which run these queries.
func (c *Catalog) Types() []*host.Type { return slices.Clone(c.types) }

// Steps lists the generators and tests by mod, kind and name.
func (c *Catalog) Steps() []*Step { return slices.Clone(c.steps) }

func (c *Catalog) addStep(step *Step, faults *fault.List) {
	if (step.Generate == nil) == (step.Measure == nil) {
		faults.Errorf("bad-class", step.Pos, "the query step %q must have either Generate or Measure", step.Name)
		return
	}
	for i := range step.Params {
		if err := checkParam(&step.Params[i]); err != nil {
			faults.Errorf("bad-class", step.Pos, "the %s %s: %v", step.kind(), step.Name, err)
		}
	}
	index := c.tests
	if step.Generate != nil {
		index = c.generators
	}
	if old, twice := index.Add(step.Mod, step.Name, step); twice {
		c.steps = slices.DeleteFunc(c.steps, func(s *Step) bool { return s == old })
		if step.Mod != "" { // a game may replace a built-in step
			faults.Errorf("duplicate", step.Pos, "the %s %q is already defined at %s", step.kind(), step.Name, old.Pos)
		}
	}
	c.steps = append(c.steps, step)
}

func checkParam(p *host.Param) error {
	switch {
	case Reserved(p.Name):
		return fmt.Errorf("no parameter can be called %q, since query files use that name", p.Name)
	case p.Form == host.KeyName || p.Form == host.Group:
		return fmt.Errorf("the parameter %q must take a value, since a query has no keys", p.Name)
	}
	if _, err := p.Convert(p.Default); err != nil {
		return fmt.Errorf("wrong default: the parameter %q %w", p.Name, err)
	}
	return nil
}

// find returns the query that a mod means by a name, or nil for one that is left
// to the game.
func (c *Catalog) find(from, name string) (*query, error) {
	if !c.defined[name] {
		return nil, nil
	}
	q, err := c.queries.Find(from, name)
	if err != nil && slices.Contains(c.gameQueries, name) {
		return nil, nil
	}
	return q, err
}

func (c *Catalog) unknown(name string) error {
	return fault.New("unknown-query", "unknown query %q%s", name, fault.Suggest(name, c.names))
}

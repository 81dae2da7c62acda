package main

import (
	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/colony"
)

// colonyCrowd is the second demo, with as many copies of its hamlet as it takes.
type colonyCrowd struct {
	hostedCrowd
	scene   *btlua.Scene
	options btlua.Options
}

func colonies(s settings) func() crowd {
	scene := must(colony.Crowd(s.Agents))
	return func() crowd { return &colonyCrowd{scene: scene, options: s.options()} }
}

func (c *colonyCrowd) spawn(int) {
	c.host = must(c.scene.Start(btlua.SceneOptions{Options: c.options}))
}

// work adds up the hunger of all who have any.
func (c *colonyCrowd) work() (total int64) {
	for agent := range c.host.Agents() {
		if hunger, err := btlua.Get[int64](agent, "hunger"); err == nil {
			total += hunger
		}
	}
	return total
}

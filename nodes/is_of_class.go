package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var isOfClass = &host.Type{
	Kind: host.Decorator, Name: "IsBBEntryOfClass",
	Doc: "Passes if what a key holds is of a class, or of one derived from it. While it observes, it tests again whenever that key changes.",
	Params: []host.Param{
		key("key", blackboard.Actor|blackboard.Object|blackboard.Class, "The key with the actor, object or class to test."),
		required("class", blackboard.Class, "The class that it must be or derive from. One that the scene does not declare gives a warning."),
	},
	Build: func(args *host.Args) host.Hooks {
		key, ancestor := args.Arg("key"), args.Arg("class")
		return host.Hooks{
			Watch: []*host.Arg{key},
			Condition: func(c host.Context) (bool, error) {
				if key.Key.Type == blackboard.Actor {
					if _, err := need[world.Actors](c); err != nil {
						return false, err
					}
				}
				if class := classOf(c, key.Value(c)); class != "" && c.Host().IsA(class, ancestor.Text(c)) {
					return true, nil
				}
				if err := c.Host().CheckClass(ancestor.Text(c)); err != nil {
					c.Warn(err)
				}
				return false, nil
			},
			Describe: func(c host.Context) string {
				if class := classOf(c, key.Value(c)); class != "" {
					return key.Key.Name + " is of class " + class
				}
				return key.Key.Name + " has no class"
			},
		}
	},
}

// classOf returns "" for a value that has no class.
func classOf(c host.Context, v blackboard.Value) string {
	if object, classed := v.Object().(world.Classed); classed {
		return object.Class()
	}
	if actor, found := c.Host().Actor(v.Actor()); found {
		return actor.Class
	}
	return v.Text()
}

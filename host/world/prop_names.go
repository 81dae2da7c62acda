package world

import "fmt"

// CheckPropName refuses the name of something that every actor has in a script,
// since a prop of that name could never be read.
func CheckPropName(name string) error {
	switch name {
	case "name", "class", "facing", "speed", "radius", "tags":
		return fmt.Errorf("a prop cannot be called %q, which every actor has; give %[1]s beside props, or rename the prop", name)
	case "position", "forward", "agent", "IsValid", "HasTag", "AddTag", "RemoveTag", "IsA", "Teleport", "Destroy":
		return fmt.Errorf("a prop cannot be called %q, which every actor has; rename the prop", name)
	}
	return nil
}

// Package colony makes the demo in scripts/colony at any size, for tests and benchmarks.
package colony

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/scripts"
)

// AgentsPerHamlet is how many agents the demo's scene has.
const AgentsPerHamlet = 13

// pitch is the metres from one hamlet to the next. No query of the demo reaches that far.
const pitch = 80

// Load loads the demo from the copy that the command carries.
func Load() (*btlua.Mods, error) {
	folder, err := fs.Sub(scripts.Demos(), "colony")
	if err != nil {
		return nil, err
	}
	return btlua.LoadSources([]btlua.Source{{Name: "colony", FS: folder}})
}

// Crowd gives a scene with the fewest copies of the demo's hamlet that have so many
// agents. Woods keep them apart; they share only the time of day and the food.
func Crowd(agents int) (*btlua.Scene, error) {
	var hamlet sceneFile
	if _, err := toml.DecodeFS(scripts.Demos(), "colony/scenes/main.toml", &hamlet); err != nil {
		return nil, err
	}
	text, err := toml.Marshal(hamlet.repeat((agents + AgentsPerHamlet - 1) / AgentsPerHamlet))
	if err != nil {
		return nil, err
	}
	mods, err := Load()
	if err == nil {
		mods, err = mods.With(map[string]string{"scenes/main.toml": string(text)})
	}
	if err != nil {
		return nil, err
	}
	return mods.Scene("main")
}

type sceneFile struct {
	Rows       []string         `toml:"rows"`
	Actors     []map[string]any `toml:"actors"`
	Classes    map[string]any   `toml:"classes"`
	Animations map[string]any   `toml:"animations"`
}

// repeat lays copies of the scene out in a square.
func (s sceneFile) repeat(copies int) sceneFile {
	all := sceneFile{Classes: s.Classes, Animations: s.Animations}
	side := int(math.Ceil(math.Sqrt(float64(copies))))
	for y := range side * pitch {
		row := ""
		if y%pitch < len(s.Rows) {
			row = s.Rows[y%pitch]
		}
		all.Rows = append(all.Rows, strings.Repeat(row+strings.Repeat("T", pitch-len(row)), side))
	}
	for i := range copies {
		for _, actor := range s.Actors {
			all.Actors = append(all.Actors, moved(actor, fmt.Sprintf("h%d_", i), int64(i%side*pitch), int64(i/side*pitch)))
		}
	}
	return all
}

// moved copies an actor to another hamlet. Each string among its keys names an actor or a squad.
func moved(actor map[string]any, prefix string, dx, dy int64) map[string]any {
	actor = maps.Clone(actor)
	at := actor["at"].([]any)
	actor["name"], actor["at"] = fmt.Sprint(prefix, actor["name"]), []int64{at[0].(int64) + dx, at[1].(int64) + dy}
	if keys, has := actor["blackboard"].(map[string]any); has {
		keys = maps.Clone(keys)
		for key, value := range keys {
			if name, isName := value.(string); isName {
				keys[key] = prefix + name
			}
		}
		actor["blackboard"] = keys
	}
	return actor
}

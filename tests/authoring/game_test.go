package authoring_test

import (
	"os"

	lib "github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/cli"
)

type (
	health struct {
		HP float64 `btlua:"hp"`
	}
	chest struct {
		Gold int `btlua:"gold"`
	}
	knight struct {
		ID    lib.ActorID
		Title string `btlua:"title"`
	}
	realm struct{}
)

func (*realm) Chest(*lib.Context, lib.Vec, ...int) (*chest, error) { return nil, nil }

// gameMain is a game's own build of the command.
func gameMain() {
	os.Exit(cli.Main(
		lib.Expose[*realm]("Chest"), lib.Expose[*chest](), lib.Expose[*knight](),
		lib.Component("health", func(*realm, lib.ActorID) *health { return nil }),
		lib.Module("nav", map[string]any{
			"MAX_SLOPE": 0.7,
			"zone":      func(*realm, lib.Vec) string { return "" },
			"find":      func(*lib.Call, lib.Vec) {},
		})))
}

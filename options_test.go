package btlua_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
)

type idle struct{}

func (*idle) Execute(*btlua.Context) btlua.Status { return btlua.Running }

type (
	wrongTick struct{ idle }
	onlyEnter struct{}
	onlyInit  struct{}
	untagged  struct {
		idle
		Rate btlua.Param[int]
	}
	plainField struct {
		idle
		Rate int `btlua:"rate"`
	}
	unknownOption struct {
		idle
		Rate btlua.Param[int] `btlua:"rate,defualt=1"`
	}
	wrongDefault struct {
		idle
		Rate btlua.Param[int] `btlua:"rate,default=1.5"`
	}
	unreadableDefault struct {
		idle
		Rate btlua.Param[int] `btlua:"rate,default=fast"`
	}
	reservedName struct {
		idle
		Name btlua.Param[string] `btlua:"name"`
	}
	twoOfAName struct {
		idle
		A btlua.Param[int] `btlua:"a"`
		B btlua.Param[int] `btlua:"a"`
	}
	channelParam struct {
		idle
		Feed btlua.Param[chan int] `btlua:"feed"`
	}
	behindPointer struct{ *Heal }
	privateField  struct {
		_ int `btlua:"n"`
	}
	channelField struct {
		Feed chan int `btlua:"feed"`
	}
	misspeltTag struct {
		N int `btlua:"n,readonyl"`
	}
	awkward struct {
		N int `btlua:"Reset"`
	}
)

func (*wrongTick) Tick(*btlua.Context, float64) {}
func (*onlyEnter) Enter(*btlua.Context)         {}
func (*onlyInit) Init(*btlua.Context)           {}
func (*awkward) Each(func())                    {}
func (*awkward) Reset()                         {}

func TestLoadReportsMistakesInOptions(t *testing.T) {
	scene := btlua.GameScene("yard", func(*btlua.Stage) error { return nil })
	for want, options := range map[string][]btlua.Option{
		"the Go task X: it must be a struct, not a int":   {btlua.Task[int]("X")},
		"it has none of the methods of its kind":          {btlua.Service[idle]("X")},
		"its method Tick must be a func(":                 {btlua.Task[wrongTick]("X")},
		"the Go composite X: it needs the method Next":    {btlua.Composite[onlyEnter]("X")},
		"the Go task X: it needs the method Execute":      {btlua.Task[onlyInit]("X")},
		"its field Rate must be exported, and have a tag": {btlua.Task[untagged]("X")},
		"so it must be a btlua.Param or a btlua.Key":      {btlua.Task[plainField]("X")},
		`has "defualt=1", which means nothing`:            {btlua.Task[unknownOption]("X")},
		`wrong default: the parameter "rate"`:             {btlua.Task[wrongDefault]("X")},
		"the default of its field Rate is not a TOML":     {btlua.Task[unreadableDefault]("X")},
		`cannot have a parameter called "name"`:           {btlua.Task[reservedName]("X")},
		`two of its parameters are called "a"`:            {btlua.Task[twoOfAName]("X")},
		`the parameter "feed" has no type`:                {btlua.Task[channelParam]("X")},
		"its field Health lies behind a pointer":          {btlua.Task[behindPointer]("X")},
		`already a Go task called "Twice"`:                {btlua.Task[idle]("Twice"), btlua.Task[idle]("Twice")},
		"it must be a pointer to a struct":                {btlua.Expose[NPC]()},
		`no exported method "Damag"; did you mean`:        {btlua.Expose[*NPC]("Damag")},
		"is exposed twice":                                {btlua.Expose[*NPC]("Damage"), btlua.Expose[*NPC]()},
		"has a tag, but is not exported":                  {btlua.Expose[*privateField]()},
		"scripts cannot hold its field Feed":              {btlua.Expose[*channelField]()},
		"may have only a name and readonly":               {btlua.Expose[*misspeltTag]()},
		`two of its fields are called "a"`:                {btlua.Expose[*twoOfAName]()},
		"scripts cannot hold the func() of its method":    {btlua.Expose[*awkward]("Each")},
		`a field and a method are both called "Reset"`:    {btlua.Expose[*awkward]("Reset")},
		`there is already a scene called "yard"`:          {scene, scene},
		`the scene "yard" has no function`:                {btlua.GameScene("yard", nil)},
		"a limit cannot be negative":                      {btlua.WithLimits(btlua.Limits{KeptBytes: -1})},
	} {
		if _, err := btlua.Load(keyedMod, options...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestAFaultyGoNodeIsReportedWhenATreeUsesIt(t *testing.T) {
	mod := fstest.MapFS{"trees/main.toml": {Data: []byte(`root = { type = "X", rate = 1 }`)}}
	for _, option := range []btlua.Option{btlua.Task[int]("X"), btlua.Task[untagged]("X"), btlua.Task[behindPointer]("X")} {
		if _, err := btlua.Load(mod, option); err == nil || !strings.Contains(err.Error(), "the Go task X") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAQueryThatTheGameAnswersIsNotWarnedOf(t *testing.T) {
	files := fstest.MapFS{"trees/main.toml": {Data: []byte(`
		blackboard = { spot = "vector" }
		root = { type = "RunEQSQuery", query = "cover", into = "spot" }`)}}
	for want, options := range [][]btlua.Option{{btlua.GameQueries("cover")}, nil} {
		mods, err := btlua.Load(files, options...)
		if err != nil {
			t.Fatal(err)
		}
		if got := mods.Warnings(); len(got) != want {
			t.Errorf("got %v, want %d warnings", got, want)
		}
	}
}

package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var hearing = &host.Type{
	Kind: host.Service, Name: "Hearing",
	Doc: "Writes the place of the last noise that reached the pawn to a key, at each tick and as its branch is left. It does not hear the pawn's own.",
	Params: []host.Param{
		key("into", blackboard.Vector, "The key for the place. Silence leaves it as it is."),
		amount("range", 10, "Metres within which the pawn hears a noise."),
		optionalKey("maker_into", blackboard.Actor, "A key for the actor that made the noise. A noise that nobody made clears it."),
	},
	Build: func(args *host.Args) host.Hooks {
		e := &ears{into: args.Arg("into"), reach: args.Arg("range"), makerInto: args.Arg("maker_into")}
		restartsTimer := args.Arg("restart_timer")
		return host.Hooks{
			Numbers: 1, Remembers: true, NewMemory: newMemory[listening],
			Activate: e.begin, Deactivate: e.end, Describe: describeKey(e.into),
			Tick: func(c host.Context, _ float64) host.Status {
				if c.Live() { // a search can tick it before it goes on
					e.listen(c)
				}
				return host.Running
			},
			SearchStart: func(c host.Context) {
				// A branch that loops faster than the interval would put the tick off for ever.
				if c.Live() && restartsTimer.Bool(c) && !replaysVersion1(c) {
					e.listen(c)
				}
			},
		}
	},
}

// ears is one Hearing.
type ears struct{ into, reach, makerInto *host.Arg }

// listening is the Memory of a Hearing, which neither a stop nor the rollback of a search
// undoes. Saves hold its fields by name.
type listening struct {
	heardUpTo world.NoiseID
	left      departure
}

// heardNumber repeats heardUpTo. Saves of version 1 have it only there.
const heardNumber = 0

func (l *listening) advance(c host.Context, to world.NoiseID) {
	l.heardUpTo = to
	c.SetNumber(heardNumber, float64(to))
}

func (e *ears) begin(c host.Context) {
	sounds, _, err := needWithPawn[world.Hearing](c)
	if err != nil {
		c.Error(err)
		return
	}
	if l := held[listening](c.Memory()); !l.left.isRecent(c) || replaysVersion1(c) {
		l.advance(c, sounds.LatestNoise())
	}
}

// end hears what has come since the last tick, as the next may be far off. A stopping agent writes nothing.
func (e *ears) end(c host.Context) {
	if !backend.Stopping(c.Agent()) && !replaysVersion1(c) {
		e.listen(c)
	}
	held[listening](c.Memory()).left = departNow(c)
}

func (e *ears) listen(c host.Context) {
	sounds, pawn, err := needWithPawn[world.Hearing](c)
	if err != nil { // reported as the service went on
		return
	}
	l := held[listening](c.Memory())
	after := world.NoiseID(c.Number(heardNumber))
	if !replaysVersion1(c) {
		after = max(after, l.heardUpTo)
	}
	noise, heard := sounds.Hear(pawn, e.reach.Number(c), after)
	if l.advance(c, sounds.LatestNoise()); !heard {
		return
	}
	if e.makerInto.Given { // first, so that the observers of into find it written
		var maker blackboard.Value
		if noise.By != 0 && !c.Host().Gone(noise.By) {
			maker = blackboard.ActorValue(noise.By)
		}
		report(c, e.makerInto.Set(c, maker))
	}
	report(c, e.into.Set(c, blackboard.VectorValue(noise.At)))
}

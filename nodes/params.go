package nodes

import (
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// forever is a time that never comes.
var forever = math.Inf(1)

// The abort modes that many decorators share.
var (
	neverObserves = []host.AbortMode{host.AbortNone}
	abortsSelf    = []host.AbortMode{host.AbortSelf}
	// stepModes are for the children of a composite that gives them no fixed priority.
	stepModes = []host.AbortMode{host.AbortNone, host.AbortSelf}
)

var decoratorScope = flag("decorator_scope", false, "Observers inside stop observing when the composite is left.")

func required(name string, t blackboard.Type, doc string) host.Param {
	return host.Param{Name: name, Type: t, Doc: doc}
}

func optional(name string, t blackboard.Type, doc string) host.Param {
	return host.Param{Name: name, Type: t, Optional: true, Doc: doc}
}

func key(name string, t blackboard.Type, doc string) host.Param {
	return host.Param{Name: name, Type: t, Form: host.KeyName, Doc: doc}
}

func optionalKey(name string, t blackboard.Type, doc string) host.Param {
	p := key(name, t, doc)
	p.Optional = true
	return p
}

func flag(name string, on bool, doc string) host.Param {
	return host.Param{Name: name, Type: blackboard.Bool, Default: blackboard.BoolValue(on), Doc: doc}
}

func number(name string, value float64, doc string) host.Param {
	return host.Param{Name: name, Type: blackboard.Float, Default: blackboard.FloatValue(value), Doc: doc}
}

// amount is a number that cannot be negative.
func amount(name string, value float64, doc string) host.Param {
	p := number(name, value, doc)
	p.Min = new(0.0)
	return p
}

// upTo is an amount with a greatest value.
func upTo(most float64, name string, value float64, doc string) host.Param {
	p := amount(name, value, doc)
	p.Max = &most
	return p
}

// writtenNumber returns an argument's number, and whether the tree gives it as a literal.
func writtenNumber(arg *host.Arg) (float64, bool) {
	return arg.Literal().Number(), arg.Given && arg.Key == nil
}

// mayBeTrue tells whether a flag is on, or reads a key.
func mayBeTrue(flag *host.Arg) bool { return flag.Key != nil || flag.Literal().Bool() }

// warnOfNegative is for a parameter where people write -1 and mean "for ever" or "none".
func warnOfNegative(args *host.Args, arg *host.Arg, effect string) {
	if n, written := writtenNumber(arg); written && n < 0 {
		warnOfValue(args, arg, effect)
	}
}

// warnOfZero is for a parameter where people write 0 and mean "for ever" or "none".
func warnOfZero(args *host.Args, arg *host.Arg, effect string) {
	if n, written := writtenNumber(arg); written && n == 0 {
		warnOfValue(args, arg, effect)
	}
}

func warnOfValue(args *host.Args, arg *host.Arg, effect string) {
	args.Warnf(arg, "with %s = %s, %s %s", arg.Name, arg.Literal(), args.Node().TypeName, effect)
}

// choice is an enum whose default is its first value.
func choice(name, doc string, values ...string) host.Param {
	return host.Param{Name: name, Type: blackboard.Enum, Values: values, Default: blackboard.StringValue(values[0]), Doc: doc}
}

func resultParam(doc string) host.Param {
	return choice("result", doc, host.Succeeded.String(), host.Failed.String())
}

func resultOf(c host.Context, result *host.Arg) host.Status {
	if result.Text(c) == host.Succeeded.String() {
		return host.Succeeded
	}
	return host.Failed
}

// outcome ends an instant task: it succeeds unless there was an error.
func outcome(c host.Context, err error) host.Status {
	if err != nil {
		return c.Error(err)
	}
	return host.Succeeded
}

// succeedsWithLiteral is the Outcome of a write, which what a key holds may not fit.
func succeedsWithLiteral(value *host.Arg) host.Outcome {
	if value.Key != nil {
		return host.Unforeseen
	}
	return host.AlwaysSucceeds
}

// report writes an error, if there is one, for a hook that has no result.
func report(c host.Context, err error) {
	if err != nil {
		c.Error(err)
	}
}

func asNumber(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

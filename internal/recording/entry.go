package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/wire"
)

// reloadKind stands where an input has its kind, and leaves room for more of those.
const reloadKind = 100

// Entry is an input or a reload.
type Entry struct {
	host.Input
	IsReload bool
	// Changes has the files that a reload changed, added or deleted.
	Changes []Version
}

// Entries is a list that is read as it is used, since it may be very long.
type Entries struct{ r *wire.Reader }

// All yields the entries, and can do so only once.
func (es Entries) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for es.r != nil && !es.r.Done() {
			if e := readEntry(es.r); es.r.Err() != nil || !yield(e) {
				return
			}
		}
	}
}

// fields is a set of the fields of an input.
type fields uint16

const (
	hasName fields = 1 << iota
	hasValue
	hasTree
	hasOn
	hasNode
	hasNumber
	hasPawnAndKeys
	hasEvent
	hasAnswer
)

var fieldsOf = [...]fields{
	host.InputWrite: hasName | hasValue, host.InputSend: hasName | hasValue,
	host.InputSpawn: hasTree | hasOn | hasPawnAndKeys, host.InputRun: hasTree | hasOn,
	host.InputSubtree: hasName | hasTree, host.InputSlowdown: hasNumber, host.InputTraced: hasOn,
	host.InputFinish: hasNode | hasNumber, host.InputSignal: hasNode | hasNumber, host.InputNextTick: hasNode | hasNumber,
	host.InputEvent: hasEvent, host.InputRaise: hasName | hasValue,
	host.InputAnswer: hasNumber | hasAnswer, host.InputRefusal: hasNumber | hasAnswer,
	host.InputScripts: hasName | hasOn,
}

var errNamelessKey = errors.New("a subtree's own key was written from outside the tree")

func writeInput(w *wire.Writer, in host.Input) error {
	if in.Kind == host.InputWrite && in.Name == "" {
		return errNamelessKey
	}
	has := fieldsOf[in.Kind]
	w.Count(int(in.Kind))
	w.Int(int64(in.Agent))
	if has&hasName != 0 {
		writeText(w, in.Name)
	}
	if has&hasTree != 0 {
		writeText(w, in.Mod)
		writeText(w, in.Tree)
	}
	if has&hasOn != 0 {
		w.Bool(in.On)
	}
	if has&hasNode != 0 {
		w.Int(int64(in.Node))
	}
	if has&hasNumber != 0 {
		w.Int(in.Number)
	}
	switch {
	case has&hasValue != 0:
		if err := writeValue(w, in.Value); err != nil {
			return fmt.Errorf("%q: %w", in.Name, err)
		}
	case has&hasPawnAndKeys != 0:
		w.Uint(uint64(in.Pawn))
		return writeKeys(w, in.Keys)
	case has&hasAnswer != 0:
		return writeAnswer(w, in.Answer)
	case has&hasEvent != 0:
		w.Int(int64(in.Event.Agent))
		writeEvent(w, in.Event)
		writeText(w, in.Event.Code)
		writeText(w, in.Event.Hint)
	}
	return nil
}

func readEntry(r *wire.Reader) Entry {
	kind := r.Uint()
	if kind == reloadKind {
		return Entry{IsReload: true, Changes: readVersions(r)}
	}
	if kind >= uint64(len(fieldsOf)) {
		r.Failf("an input has the unknown kind %d", kind)
		return Entry{}
	}
	in, has := host.Input{Kind: host.InputKind(kind), Agent: readAgent(r)}, fieldsOf[kind]
	if has&hasName != 0 {
		in.Name = readText(r)
	}
	if has&hasTree != 0 {
		in.Mod, in.Tree = readText(r), readText(r)
	}
	if has&hasOn != 0 {
		in.On = r.Bool()
	}
	if has&hasNode != 0 {
		in.Node = int(r.Between(0, ast.MaxNodes))
	}
	if has&hasNumber != 0 {
		in.Number = r.Int()
	}
	switch {
	case has&hasValue != 0:
		in.Value = readValue(r, new(maxItems), 0)
	case has&hasPawnAndKeys != 0:
		in.Pawn, in.Keys = world.ActorID(r.Uint()), readKeys(r, new(maxItems))
	case has&hasAnswer != 0:
		in.Answer = readAnswer(r)
	case has&hasEvent != 0:
		if in.Event = readEvent(r); r.Version() > 1 {
			in.Event.Code, in.Event.Hint = readText(r), readText(r)
		}
	}
	return Entry{Input: in}
}

func readAgent(r *wire.Reader) int { return int(r.Between(math.MinInt32, math.MaxInt32)) }

func textsOf(e *trace.Event) [11]*string {
	return [...]*string{(*string)(&e.Kind), &e.Mod, &e.Tree, &e.Node, &e.Type, &e.Name, &e.Result, &e.Cause, &e.By, &e.Key, &e.Text}
}

// writeEvent leaves out the frame, the time and the agent. Digests are made of what
// it writes, so it must stay as it was in version 1.
func writeEvent(w *wire.Writer, e *trace.Event) {
	for _, text := range textsOf(e) {
		writeText(w, *text)
	}
	w.Bytes(jsonOf(e.Value))
	w.Int(int64(e.Writer))
	w.Int(int64(e.Count))
	w.Bool(e.OK != nil)
	w.Bool(e.OK != nil && *e.OK)
	wire.WriteList(w, e.Traceback, func(call string) { writeText(w, call) })
}

func readEvent(r *wire.Reader) *trace.Event {
	e := &trace.Event{Agent: readAgent(r)}
	for _, text := range textsOf(e) {
		*text = readText(r)
	}
	if value := r.Bytes(); json.Valid(value) {
		e.Value = json.RawMessage(value)
	} else if len(value) > 0 {
		r.Failf("an event's value is not JSON")
	}
	e.Writer, e.Count = int(r.Int()), int(r.Int())
	if hasOK, ok := r.Bool(), r.Bool(); hasOK {
		e.OK = &ok
	}
	e.Traceback = readList(r, func() string { return readText(r) })
	return e
}

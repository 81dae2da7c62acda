package btlua

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
)

var methodsOf = [...][]any{
	host.Task:      {new(executer), new(taskTicker), new(aborter), new(finisher), new(taskHearer)},
	host.Decorator: {new(conditioner), new(unpolled), new(enterer), new(leaver), new(activator), new(deactivator), new(ticker), new(scorer)},
	host.Service:   {new(activator), new(deactivator), new(searcher), new(ticker), new(hearer)},
	host.Composite: {new(chooser), new(enterer)},
}

// otherNames gives what Lua nodes and Unreal's C++ ones call each method.
var otherNames = map[string][]string{
	"Execute":     {"ReceiveExecute", "ExecuteTask"},
	"Tick":        {"ReceiveTick", "TickTask", "TickNode"},
	"Abort":       {"ReceiveAbort", "AbortTask"},
	"Finished":    {"ReceiveFinished", "OnTaskFinished"},
	"Message":     {"ReceiveMessage", "OnMessage"},
	"Condition":   {"PerformConditionCheck", "CalculateRawConditionValue"},
	"Enter":       {"ReceiveExecutionStart", "OnNodeActivation"},
	"Leave":       {"ReceiveExecutionFinish", "OnNodeDeactivation"},
	"Activate":    {"ReceiveActivation", "ReceiveObserverActivated", "OnBecomeRelevant"},
	"Deactivate":  {"ReceiveDeactivation", "ReceiveObserverDeactivated", "OnCeaseRelevant"},
	"SearchStart": {"ReceiveSearchStart", "OnSearchStart"},
	"Next":        {"GetNextChild", "GetNextChildHandler"},
	"Init":        {"InitializeMemory"},
	"Cleanup":     {"CleanupMemory"},
	"Describe":    {"DescribeRuntimeValues"},
}

// onlyRead are the methods that can do their work on a copy of the node.
var onlyRead = []string{"Condition", "CheckOnlyOnBlackboardChange", "Score", "Describe", "Cleanup"}

// checkMethods refuses a method that would never be called, or would be called
// on a copy of the node's memory.
func checkMethods[T any](kind host.Kind) error {
	t, found := reflect.TypeFor[*T](), false
	var names []string
	for _, one := range slices.Concat(methodsOf[kind], []any{new(initer), new(cleaner), new(describer)}) {
		iface := reflect.TypeOf(one).Elem()
		wanted := iface.Method(0)
		_, has := t.MethodByName(wanted.Name)
		found, names = found || has, append(names, wanted.Name)
		switch {
		case !has:
			if name := misnamed(t, wanted); name != "" {
				return fmt.Errorf("its method %s would never be called; in Go it is %s, a %s", name, wanted.Name, wanted.Type)
			}
		case !t.Implements(iface):
			return fmt.Errorf("its method %s must be a %s", wanted.Name, wanted.Type)
		case !slices.Contains(onlyRead, wanted.Name):
			if field := memoryCopiedBy(t.Elem(), wanted.Name); field != "" {
				return fmt.Errorf("its method %s has a value receiver, so changes to its field %s would be lost; give it a pointer receiver",
					wanted.Name, field)
			}
		}
	}
	switch node := any(new(T)); {
	case !found:
		return fmt.Errorf("it has none of the methods of its kind: %s", strings.Join(names, ", "))
	case kind == host.Composite && !is[chooser](node):
		return errors.New("it needs the method Next")
	case kind == host.Task && !is[executer](node) && !is[taskTicker](node):
		return errors.New("it needs the method Execute or Tick")
	}
	return nil
}

// misnamed returns the method that seems meant as one that t lacks, or "". A near
// name counts only with the very signature, so that the node's own helpers pass.
func misnamed(t reflect.Type, wanted reflect.Method) string {
	for m := range t.Methods() {
		name := strings.TrimSuffix(m.Name, "AI")
		near := name == wanted.Name || name == "On"+wanted.Name || fault.Suggest(m.Name, []string{wanted.Name}) != ""
		// Activate and Deactivate are near each other.
		near = near && otherNames[m.Name] == nil && reflect.Zero(t).Method(m.Index).Type() == wanted.Type
		if near || slices.Contains(otherNames[wanted.Name], name) {
			return m.Name
		}
	}
	return ""
}

// memoryCopiedBy returns a field of memory that a method gets only a copy of, or "".
func memoryCopiedBy(t reflect.Type, method string) string {
	if _, byValue := t.MethodByName(method); !byValue || t.Kind() != reflect.Struct {
		return ""
	}
	for f := range t.Fields() {
		if _, promoted := f.Type.MethodByName(method); promoted && f.Anonymous {
			return memoryCopiedBy(f.Type, method)
		}
	}
	return firstMemoryField(t)
}

func firstMemoryField(t reflect.Type) string {
	for f := range t.Fields() {
		switch {
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			if name := firstMemoryField(f.Type); name != "" {
				return name
			}
		case f.Type.Size() > 0 && !is[parameter](reflect.New(f.Type).Interface()):
			return f.Name
		}
	}
	return ""
}

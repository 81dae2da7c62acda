package bindings

import (
	"strings"

	"github.com/btlua/btlua/host"
)

// callback is one of the functions that a class can define.
type callback uint8

const (
	receiveExecute callback = iota
	receiveTick
	receiveAbort
	receiveFinished
	receiveMessage
	performConditionCheck
	receiveExecutionStart
	receiveExecutionFinish
	receiveObserverActivated
	receiveObserverDeactivated
	calculateScore
	receiveActivation
	receiveDeactivation
	receiveSearchStart
	provideItems
	testItem
	initializeMemory
	cleanupMemory
	callbackCount
)

// kinds is a set of the kinds of node.
type kinds uint8

const (
	tasks      kinds = 1 << host.Task
	decorators kinds = 1 << host.Decorator
	services   kinds = 1 << host.Service
	allKinds         = tasks | decorators | services
)

// kindName names a kind of class as bt does.
func kindName(kind host.Kind) string {
	switch kind {
	case generator:
		return "generator"
	case queryTest:
		return "query_test"
	}
	return kind.String()
}

func (k kinds) has(kind host.Kind) bool { return k&(1<<kind) != 0 }

// callbacks gives each one's name, the kinds that have it, and the kinds in
// which it may wait.
var callbacks = [callbackCount]struct {
	name       string
	of, waitIn kinds
}{
	receiveExecute:             {"ReceiveExecute", tasks, tasks},
	receiveTick:                {"ReceiveTick", allKinds, tasks | services},
	receiveAbort:               {"ReceiveAbort", tasks, tasks},
	receiveFinished:            {"ReceiveFinished", tasks, 0},
	receiveMessage:             {"ReceiveMessage", tasks | services, tasks | services},
	performConditionCheck:      {"PerformConditionCheck", decorators, 0},
	receiveExecutionStart:      {"ReceiveExecutionStart", decorators, 0},
	receiveExecutionFinish:     {"ReceiveExecutionFinish", decorators, 0},
	receiveObserverActivated:   {"ReceiveObserverActivated", decorators, 0},
	receiveObserverDeactivated: {"ReceiveObserverDeactivated", decorators, 0},
	calculateScore:             {"CalculateScore", decorators, 0},
	receiveActivation:          {"ReceiveActivation", services, services},
	receiveDeactivation:        {"ReceiveDeactivation", services, 0},
	receiveSearchStart:         {"ReceiveSearchStart", services, 0},
	provideItems:               {"ProvideItems", 1 << generator, 0},
	testItem:                   {"TestItem", 1 << queryTest, 0},
	initializeMemory:           {"InitializeMemory", allKinds, 0},
	cleanupMemory:              {"CleanupMemory", allKinds, 0},
}

func (cb callback) String() string { return callbacks[cb].name }

// withPawn returns the name of the variant that is given the pawn, or "".
func (cb callback) withPawn() string {
	if cb == performConditionCheck || strings.HasPrefix(cb.String(), "Receive") {
		return cb.String() + "AI"
	}
	return ""
}

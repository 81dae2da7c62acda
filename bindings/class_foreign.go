package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// foreignNames are what the callbacks are called in Go nodes and in Unreal's C++.
var foreignNames = map[callback][]string{
	receiveExecute:             {"Execute", "ExecuteTask"},
	receiveTick:                {"Tick", "TickTask", "TickNode"},
	receiveAbort:               {"Abort", "AbortTask"},
	receiveFinished:            {"Finished", "OnTaskFinished"},
	receiveMessage:             {"Message", "OnMessage"},
	performConditionCheck:      {"Condition", "CheckCondition", "CalculateRawConditionValue"},
	receiveExecutionStart:      {"Enter", "OnNodeActivation"},
	receiveExecutionFinish:     {"Leave", "OnNodeDeactivation"},
	receiveObserverActivated:   {"Activate", "OnBecomeRelevant"},
	receiveObserverDeactivated: {"Deactivate", "OnCeaseRelevant"},
	receiveActivation:          {"Activate", "OnBecomeRelevant"},
	receiveDeactivation:        {"Deactivate", "OnCeaseRelevant"},
	receiveSearchStart:         {"SearchStart", "OnSearchStart"},
	initializeMemory:           {"Init"},
	cleanupMemory:              {"Cleanup"},
}

// meantAs returns the missing callback that a method's name stands for, or "". A
// method that the class itself calls is a helper.
func (c *class) meantAs(method string) string {
	for cb, names := range foreignNames {
		if slices.Contains(names, method) && callbacks[cb].of.has(c.kind) && !c.has(cb) && !c.calls(method) {
			return cb.String()
		}
	}
	return ""
}

func (c *class) calls(method string) bool {
	for _, value := range Entries(c.table) {
		if fn, ok := value.(*lua.LFunction); ok && !fn.IsG && slices.Contains(stringsOf(nil, fn.Proto), method) {
			return true
		}
	}
	return false
}

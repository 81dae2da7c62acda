package semantics

import (
	"fmt"
	"strings"
)

// tree makes a tree file. Every tree has the keys alarm, noise and count.
func tree(root string, moreKeys ...string) string {
	return "root = " + root + "\n[blackboard]\nalarm = 'bool'\nnoise = 'bool'\ncount = 'int'\n" + strings.Join(moreKeys, "\n")
}

// node makes an inline node from "Type" or "Type name", and its other fields.
func node(head string, fields ...string) string {
	kind, name, named := strings.Cut(head, " ")
	all := []string{fmt.Sprintf("type = %q", kind)}
	if named {
		all = append(all, fmt.Sprintf("name = %q", name))
	}
	return "{ " + strings.Join(append(all, fields...), ", ") + " }"
}

func list(field string, nodes []string) string {
	return field + " = [" + strings.Join(nodes, ", ") + "]"
}

func children(nodes ...string) string   { return list("children", nodes) }
func decorators(nodes ...string) string { return list("decorators", nodes) }
func services(nodes ...string) string   { return list("services", nodes) }
func of(nodes ...string) string         { return list("of", nodes) }

func sequence(nodes ...string) string { return node("Sequence", children(nodes...)) }
func selector(nodes ...string) string { return node("Selector", children(nodes...)) }

func parallel(finish, main, background string) string {
	return node("SimpleParallel", fmt.Sprintf("finish = %q", finish), children(main, background))
}

func succeed(name string, fields ...string) string { return node("FinishWithResult "+name, fields...) }

func fail(name string, fields ...string) string {
	return succeed(name, append(fields, "result = 'failed'")...)
}

func wait(name string, seconds float64, fields ...string) string {
	return node("Wait "+name, append(fields, fmt.Sprintf("seconds = %g", seconds))...)
}

func subtree(name string, fields ...string) string {
	return node("RunBehavior "+name, append(fields, fmt.Sprintf("tree = %q", name))...)
}

// isSet makes a Blackboard decorator that is named after its key, as "alarm?".
func isSet(key, aborts string, fields ...string) string {
	return node("Blackboard "+key+"?", append(fields, fmt.Sprintf("key = %q, aborts = %q", key, aborts))...)
}

// when is the field for a branch whose one decorator asks that a key be set.
func when(key, aborts string) string { return decorators(isSet(key, aborts)) }

// unless is when for a key that is not set.
func unless(key, aborts string) string { return decorators(isSet(key, aborts, "invert = true")) }

func everyFrame(head string) string { return node(head, "interval = 0") }

func monitor(name string) string { return decorators(node("Monitor " + name)) }

// guard is a Selector in which alarm interrupts a task for the task "fight".
func guard(task string) string { return selector(node("Busy fight", when("alarm", "both")), task) }

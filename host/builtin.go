package host

import "github.com/btlua/btlua/host/blackboard"

var decoratorScope = flag("decorator_scope", "Observers inside stop observing when the composite is left.")

var sequenceType = &Type{
	Kind: Composite, Name: "Sequence", form: formSequence,
	Doc:    "Runs its children in order until one fails. It succeeds if all of them succeed.",
	Params: []Param{decoratorScope},
	Modes:  []AbortMode{AbortNone, AbortSelf},
}

// builtins are the types that the executor carries out itself.
var builtins = []*Type{
	{
		Kind: Composite, Name: "Selector", form: formSelector,
		Doc:    "Tries its children in order until one succeeds. It fails if all of them fail.",
		Params: []Param{decoratorScope},
	},
	sequenceType,
	{
		Kind: Composite, Name: "SimpleParallel", form: formParallel,
		Doc: "Runs its second child, the background, again and again while its first, the main task, runs. " +
			"It has the main task's result.",
		Params: []Param{{
			Name: "finish", Type: blackboard.Enum, Values: []string{"immediate", "delayed"},
			Default: blackboard.StringValue("immediate"),
			Doc:     "When the main task ends: abort the background, or let it end its pass.",
		}},
		Modes: []AbortMode{AbortNone},
	},
	{
		Kind: Task, Name: "RunBehavior", form: formSubtree,
		Doc: "Runs another tree on the same blackboard, and takes its result. " +
			"Decorators on that tree's root act as this task's own.",
		Params: []Param{
			{Name: "tree", Type: blackboard.String, Form: LiteralOnly, Doc: "The tree to run."},
			{
				Name: "with", Type: blackboard.Table, Form: Group, Optional: true,
				Doc: "Arguments. Each makes a key of the subtree stand for a \"$key\" of this tree, " +
					"or gives it a value of its own here.",
			},
		},
	},
	{
		Kind: Task, Name: "RunBehaviorDynamic", form: formDynamicSubtree,
		Doc: "Runs the tree that SetDynamicSubtree last gave for a tag, and takes its result. With no tree it fails.",
		Params: []Param{
			{Name: "tag", Type: blackboard.String, Doc: "The tag, which must match exactly."},
			{Name: "tree", Type: blackboard.String, Optional: true, Doc: "The tree to run while none is set for the tag."},
		},
	},
	{Kind: Decorator, Name: "And", form: formAnd, Doc: "Passes if every decorator in `of` passes."},
	{Kind: Decorator, Name: "Or", form: formOr, Doc: "Passes if any decorator in `of` passes."},
	{Kind: Decorator, Name: "Not", form: formNot, Doc: "Passes if the one decorator in `of` fails."},
}

// IsOperator tells whether the type is And, Or or Not, which take their
// operands in a list called "of".
func (Backend) IsOperator(t *Type) bool { return t.form >= formAnd }

func (t *Type) runsSubtree() bool { return t.form == formSubtree || t.form == formDynamicSubtree }

// Package feature names what a plan may hold that an older planstep would harm
// or ignore. A plan that names any feature needs a store of format 2, and a
// build that lacks one of them does not change that plan.
package feature

import (
	"slices"
	"strings"
)

// Name is one word. It is stored, so it never changes and is never reused.
type Name string

// The features of long jobs.
const (
	// SubSteps are steps that have a parent.
	SubSteps Name = "sub_steps"
	// Notes are reports of progress on a step.
	Notes Name = "notes"
)

// ToolSteps are steps that have a call.
const ToolSteps Name = "tool_steps"

// The features by which a person steers.
const (
	// Messages are a person's notes and edits, which an agent must be told of.
	Messages Name = "messages"
	// Questions are steps that wait for a person's answer.
	Questions Name = "questions"
)

// Rules are an owner's required checks and protected files, which a plan must not be closed without.
const Rules Name = "rules"

// LinkedFile is a file whose marks must be written as steps finish.
const LinkedFile Name = "linked_file"

// Known lists the features of this build, each declared as a constant beside it. Only tests add to it at run time.
var Known = []Name{SubSteps, Notes, ToolSteps, Messages, Questions, Rules, LinkedFile}

// Add returns a plan's list of features with one more. The list is a string of
// sorted words, because a slice would keep plan.Header from being compared.
func Add(list string, name Name) string {
	names := strings.Fields(list)
	if slices.Contains(names, string(name)) {
		return list
	}
	names = append(names, string(name))
	slices.Sort(names)
	return strings.Join(names, " ")
}

// Missing returns the features in a list that this build lacks.
func Missing(list string) []string {
	return slices.DeleteFunc(strings.Fields(list), func(name string) bool { return slices.Contains(Known, Name(name)) })
}

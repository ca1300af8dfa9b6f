// Package foreign reads the JSON files of other planning tools.
package foreign

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
)

// dependencyNames are the names under which JSON files list a task's prerequisites.
var dependencyNames = []string{"dependencies", "dependson", "blockedby"}

// bookkeeping are the members that a tool keeps for itself, and that say nothing about the work.
var bookkeeping = []string{
	"created", "updated", "createdat", "updatedat", "closedat", "completedat", "deletedat", "generatedat",
	"lastmodified",
	"createdby", "deletedby", "owner", "parentid", "parenttaskid", "version", "schemaversion", "taskcount",
	"totaltasks",
	"completedcount", "tags", "contenthash", "sourcerepo", "dependencycount", "dependentcount", "commentcount",
	"dependents", "compactionlevel", "originalsize",
}

// otherMembers writes out what an object holds besides the members that were read, so that no text is lost.
func otherMembers(v jsonvalue.Value, read ...string) string {
	var others []string
	for name, member := range v.Members() {
		if key := draft.Squash(name); slices.Contains(read, key) || slices.Contains(bookkeeping, key) {
			continue
		}
		if text := member.Text(); text != "" && text != "{}" {
			others = append(others, name+": "+strings.TrimSpace(text))
		}
	}
	return draft.Paragraphs(others...)
}

// markIn returns the place of an object's status. One that is missing will be its first member.
func markIn(v jsonvalue.Value, name string, member jsonvalue.Value, words draft.MarkWords) draft.Mark {
	if member.Start < member.End {
		return draft.Mark{Start: member.Start, End: member.End, Words: words}
	}
	missing := draft.Mark{Start: v.Start + 1, End: v.Start + 1, Words: words, Before: `"` + name + `": `}
	if v.Holds(func(jsonvalue.Value) bool { return true }) {
		missing.After = ","
	}
	return missing
}

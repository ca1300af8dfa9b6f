package planfile

import (
	"slices"
	"strings"
)

// dependencyNames are the names under which JSON files list a task's prerequisites.
var dependencyNames = []string{"dependencies", "dependson", "blockedby"}

// bookkeeping are the members that a tool keeps for itself, and that say nothing about the work.
var bookkeeping = []string{
	"created", "updated", "createdat", "updatedat", "closedat", "completedat", "deletedat", "generatedat", "lastmodified",
	"createdby", "deletedby", "owner", "parentid", "parenttaskid", "version", "schemaversion", "taskcount", "totaltasks",
	"completedcount", "tags", "contenthash", "sourcerepo", "dependencycount", "dependentcount", "commentcount",
	"dependents", "compactionlevel", "originalsize",
}

// otherMembers writes out what an object holds besides the members that were read, so that no text is lost.
func (v value) otherMembers(read ...string) string {
	var others []string
	for name, member := range v.members() {
		if key := squash(name); slices.Contains(read, key) || slices.Contains(bookkeeping, key) {
			continue
		}
		if text := member.text(); text != "" && text != "{}" {
			others = append(others, name+": "+strings.TrimSpace(text))
		}
	}
	return paragraphs(others...)
}

// markIn returns the place of an object's status. One that is missing will be its first member.
func (v value) markIn(name string, member value, words markWords) mark {
	if member.start < member.end {
		return mark{start: member.start, end: member.end, words: words}
	}
	missing := mark{start: v.start + 1, end: v.start + 1, words: words, before: `"` + name + `": `}
	if v.holds(func(value) bool { return true }) {
		missing.after = ","
	}
	return missing
}

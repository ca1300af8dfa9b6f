package reviewer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// Subject is what a reviewer is to judge. It names the part of the prompt that says so.
type Subject string

// The subjects.
const (
	Step  Subject = "step"
	Whole Subject = "whole"
	Plan  Subject = "plan"
)

// Case is all that a reviewer is told, beside the change.
type Case struct {
	Subject Subject `json:"-"`
	PlanID  string  `json:"plan_id"`
	// Instructions are those of the check.
	Instructions string `json:"owners_instructions,omitempty"`
	plan.ReviewCase
	// SharedWith names the steps whose work the change may also hold.
	SharedWith []string `json:"diff_may_include_work_of,omitempty"`
	// Passed are the checks that have run on these files.
	Passed []plan.CheckRun `json:"-"`
}

// mostDiffBytes bounds the diff in a prompt. A file that does not fit is named, with its place in the whole diff.
const mostDiffBytes = 60_000

type passedCheck struct {
	Name   string `json:"name"`
	Output string `json:"output_ends,omitempty"`
}

type facts struct {
	Case
	Checks []passedCheck `json:"checks_passed,omitempty"`
	// Diff has a string for each line, which is easier to read than one with escapes.
	Diff     []string          `json:"diff,omitzero"`
	NotShown []string          `json:"changed_but_not_in_diff,omitempty"`
	Renamed  map[string]string `json:"renamed_in_your_copy_so_that_your_host_does_not_obey_them,omitempty"`
}

// Prompt is all that a reviewer is told.
func (c Case) Prompt(f Folder) string {
	all := facts{Case: c, Renamed: f.renamed}
	for _, run := range c.Passed {
		all.Checks = append(all.Checks, passedCheck{run.Name, strings.TrimSpace(run.Output)})
	}
	if c.Subject != Plan {
		all.Diff, all.NotShown = f.excerpt()
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, text.JSON(all), "", "") // it was written just now
	return prompts.WithFacts(prompts.Reviewer(string(c.Subject)), indented.Bytes())
}

// excerpt returns the lines of the files' diffs that fit a prompt, and says where each of the others is.
func (f Folder) excerpt() (lines, notShown []string) {
	const mostNamed = 200
	lines = []string{}
	room, from := mostDiffBytes, 1
	for _, diff := range f.diffs {
		own := strings.Split(diff, "\n")
		if len(diff) <= room {
			lines, room = append(lines, own...), room-len(diff)
		} else {
			notShown = append(notShown, fmt.Sprintf("%s: read lines %d to %d of %s",
				own[0], from, from+len(own)-1, diffFile))
		}
		from += len(own)
	}
	if more := len(notShown) - mostNamed; more > 0 {
		notShown = append(notShown[:mostNamed], fmt.Sprintf("%d more files: read the rest of %s", more, diffFile))
	}
	for _, path := range f.unread {
		notShown = append(notShown, path+": too large to keep, or a submodule")
	}
	return lines, notShown
}

package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/gate/reviewer"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
)

func showProjectChecks(out io.Writer, project gate.Project, operator gate.Catalog) {
	fmt.Fprintf(out, "%s defines %s:\n\n", text.Line(project.Path), text.Count(len(project.Commands), "check"))
	for _, name := range slices.Sorted(maps.Keys(project.Commands)) {
		command, note := project.Commands[name], ""
		if _, clash := operator.Commands[name]; clash {
			note = "; your configuration's check of this name runs instead"
		}
		fmt.Fprintf(out, "  %s (time-out %s%s)\n    %s\n",
			name, cmp.Or(command.Timeout, gate.DefaultTimeout), note, describeCheck(command))
		if command.Review != "" {
			fmt.Fprintln(out, "    That reviewer is given the change and can read all the project's files, at your cost.")
		}
	}
	if len(project.Setup) > 0 {
		fmt.Fprintf(out, "\nIt sets up each worktree of a run with:\n\n    %q\n", project.Setup)
	}
	fmt.Fprintln(out)
	showRules(out, "It sets these rules for every plan in the workspace:", ruleLines(project.Rules()))
}

// describeCheck quotes all that the file supplies. That shows where each argument ends, and spells out what
// a terminal would act on or hide.
func describeCheck(command gate.Command) string {
	if command.Review == "" {
		return fmt.Sprintf("%q", command.Run)
	}
	review := fmt.Sprintf("a review by the host %q", command.Review)
	if command.Review == reviewer.Model {
		review = "a review by your model, [models.review]"
	}
	if command.Instructions != "" {
		review += fmt.Sprintf(", which is also told %q", command.Instructions)
	}
	return review
}

func showRules(out io.Writer, heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(out, "%s\n\n", heading)
	for _, line := range lines {
		fmt.Fprintf(out, "  %s\n", line)
	}
	fmt.Fprintln(out)
}

// ruleLines words each rule by itself, so that two sets of rules can be compared line by line.
func ruleLines(rules gate.Kept) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(rules.Required)) {
		lines = append(lines, fmt.Sprintf("%s must pass for a plan to be completed: %s", name,
			describeCheck(rules.Required[name])))
	}
	for _, pattern := range rules.Protect {
		lines = append(lines, fmt.Sprintf("a change to %q needs your approval", pattern))
	}
	if rules.Policy.ApprovePlans {
		lines = append(lines, "every plan needs your approval")
	}
	for _, command := range rules.Policy.ApproveCommands {
		lines = append(lines, fmt.Sprintf("in a host with hooks, running %q needs your approval", command))
	}
	return lines
}

// showEndedRules points out what trusting new content would switch off, which an agent may have written.
func showEndedRules(out io.Writer, before, after gate.Kept) {
	staying := ruleLines(after)
	ended := slices.DeleteFunc(ruleLines(before), func(line string) bool { return slices.Contains(staying, line) })
	showRules(out, "Trusting it ENDS these rules, which are in force:", ended)
}

// showOwnWorkspace says what trusting a sub-folder of a repository for the first time does to the rules around it.
func showOwnWorkspace(out io.Writer, catalog gate.Catalog, place workspace.Place) {
	around := catalog.Finder().FirstAround(place.Dir)
	if around.Dir == place.Dir {
		return
	}
	fmt.Fprintf(out, "This makes %s a workspace of its own, for servers that are started there from now on.\n\n",
		text.Line(place.Dir))
	kept, _ := catalog.Kept(around) // those that cannot be read end there too
	showRules(out, "For them it ENDS these rules of "+text.Line(around.Workspace)+":", ruleLines(kept))
}

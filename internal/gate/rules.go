package gate

import (
	"maps"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// Rules are what the owners of a workspace have said that done means.
type Rules struct {
	// Sets has the rules on closing of each source that was read, even if it has none.
	Sets []plan.RuleSet
	Policy
}

// Origin says which configuration the operator's commands came from, and when it was read.
type Origin struct {
	File string
	Read time.Time
}

// Rules returns the rules in force in a place: the operator's, and added to them the
// project's. With an error they are not known, and nothing may go ahead that they could forbid.
func (c Catalog) Rules(place workspace.Place) (Rules, error) {
	rules := Rules{Policy: c.Policy}
	if place.Dir == "" {
		return rules, nil // there are no files to check or protect
	}
	rules.Sets = []plan.RuleSet{ruleSet("config:"+c.Origin.File, c.Origin.Read, c.Commands)}
	kept, err := c.Kept(place)
	if err != nil {
		return rules, err
	}
	trusted := c.trustedProject(place) // perhaps a branch's, and trusted before the last one
	rules.Policy = rules.with(kept.Policy).with(trusted.Policy)
	ofProject := ruleSet("trust:"+c.TrustDir, time.Now(), kept.Required, trusted.Commands)
	ofProject.Protect = lists.SortedSet(append(ofProject.Protect, kept.Protect...))
	rules.Sets = append(rules.Sets, ofProject)
	return rules, nil
}

func ruleSet(source string, read time.Time, tables ...map[string]Command) plan.RuleSet {
	set := plan.RuleSet{Source: source, Read: read.UTC()}
	for _, table := range tables {
		for name, command := range table {
			if command.Required {
				set.Required = append(set.Required, name)
			}
			set.Protect = append(set.Protect, command.Protect...)
		}
	}
	set.Required, set.Protect = lists.SortedSet(set.Required), lists.SortedSet(set.Protect)
	return set
}

// Required returns the names of the checks that must pass for a plan to be completed.
func (r Rules) Required() (names []string) {
	for _, set := range r.Sets {
		names = append(names, set.Required...)
	}
	return lists.SortedSet(names)
}

// Protect returns the patterns of the protected files.
func (r Rules) Protect() (patterns []string) {
	for _, set := range r.Sets {
		patterns = append(patterns, set.Protect...)
	}
	return lists.SortedSet(patterns)
}

// Guarded returns the commands that the rules rest on: those of the checks that are required, or protect files.
func (c Catalog) Guarded(place workspace.Place, rules Rules) (commands [][]string) {
	required := rules.Required()
	for _, name := range c.Names(place) {
		command, err := c.command(place, name)
		if err == nil && command.Review == "" && (slices.Contains(required, name) || command.Protect != nil) {
			commands = append(commands, command.Run)
		}
	}
	return commands
}

// OnFiles reports whether closing a plan takes a look at the files.
func (r Rules) OnFiles() bool { return len(r.Required())+len(r.Protect()) > 0 }

// OnClosing reports whether any rule has a say in closing a plan.
func (r Rules) OnClosing() bool { return r.OnFiles() || r.ApprovePlans }

// Keeping adds the rules that a plan was made under. Only a later reading of the same source
// replaces them, so a server with another configuration, or an older one, lifts none.
func (r Rules) Keeping(noted []plan.RuleSet) Rules {
	current := r.Sets
	r.Sets = slices.Clone(current)
	for _, set := range noted {
		replaces := func(now plan.RuleSet) bool { return now.Source == set.Source && !now.Read.Before(set.Read) }
		if !slices.ContainsFunc(current, replaces) {
			r.Sets = append(r.Sets, set)
		}
	}
	return r
}

// Rules returns what stays in force of a project's file once it has been trusted.
func (p Project) Rules() Kept {
	kept := Kept{Required: maps.Clone(p.Commands), Protect: ruleSet("", time.Time{}, p.Commands).Protect,
		Policy: p.Policy}
	maps.DeleteFunc(kept.Required, func(_ string, command Command) bool { return !command.Required })
	return kept
}

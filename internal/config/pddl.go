package config

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/methods/pddl"
)

// PDDLSettings are the settings of the formal planner.
type PDDLSettings struct {
	// PDDLPlanner is an outside planner's program and arguments, if there is one.
	PDDLPlanner []string
	PDDLTimeout time.Duration
}

var pddlSettings = []Setting{
	{
		Key:   "pddl_planner",
		Usage: "an outside planner's `command`, with {domain}, {problem} and {plan} for its files",
		set: func(s *Settings, v string) (err error) {
			line := csv.NewReader(strings.NewReader(strings.NewReplacer("\n", " ", "\t", " ").Replace(v)))
			line.Comma = ' '
			if s.PDDLPlanner, err = line.Read(); err != nil {
				return fmt.Errorf("must be words with spaces between, each bare or wholly in double quotes: %w", err)
			}
			s.PDDLPlanner = slices.DeleteFunc(s.PDDLPlanner, func(word string) bool { return word == "" })
			if slices.ContainsFunc(pddl.Placeholders, func(word string) bool { return !strings.Contains(v, word) }) {
				return fmt.Errorf("must be a command with all of %s in it", strings.Join(pddl.Placeholders, ", "))
			}
			return nil
		},
	},
	{
		Key: "pddl_timeout", Default: pddl.DefaultTimeout.String(),
		Usage: "the `duration` for which the formal planner searches, up to a day",
		set:   func(s *Settings, v string) error { return duration(&s.PDDLTimeout, v, 24*time.Hour) },
	},
}

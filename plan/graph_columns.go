package plan

import (
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/store/feature"
)

// column is a fact about steps that format 1 has no place for. It is stored, as
// its name and a text for each step, only while some step has a value for it.
type column struct {
	name    string
	feature feature.Name
	// get returns "" for a step without a value. A value names steps by id, since their positions change.
	get func(*Step) string
	set func(s *Step, value string)
}

// columns are the ones that this build knows, beside statusColumn.
var columns = []column{
	{
		name: "parent", feature: feature.SubSteps,
		get: func(s *Step) string { return s.Parent }, set: func(s *Step, id string) { s.Parent = id },
	},
}

// laterStatuses are those that format 1 has no number for, with the feature that each needs.
var laterStatuses = map[Status]feature.Name{NeedsInput: feature.Questions}

// storedStatuses are all that a step can have in this build.
var storedStatuses = slices.Concat(numberedStatuses, slices.Sorted(maps.Keys(laterStatuses)))

// statusColumn holds later statuses by name, so that a build can show one that it does not know.
const statusColumn = "status"

// cells are the values of columns, by column name and then by step id.
type cells map[string]map[string]string

func (c cells) put(name string, s *Step, value string) {
	if c[name] == nil {
		c[name] = map[string]string{}
	}
	c[name][s.ID] = value
}

// cells gathers the columns in use, and names their features on the plan.
func (p *Plan) cells() cells {
	used := cells{}
	maps.Copy(used, p.unknownColumns)
	for _, s := range p.Steps {
		if !slices.Contains(numberedStatuses, s.Status) {
			used.put(statusColumn, s, string(s.Status))
			if name, known := laterStatuses[s.Status]; known {
				p.need(name)
			}
		}
	}
	for _, c := range columns {
		for _, s := range p.Steps {
			if value := c.get(s); value != "" {
				used.put(c.name, s, value)
			}
		}
		if used[c.name] != nil {
			p.need(c.feature)
		}
	}
	return used
}

// setter returns what takes in a stored column's values. Those of a column that
// this build does not know are kept, to be written back.
func (p *Plan) setter(name string) func(*Step, string) {
	if name == statusColumn {
		return func(s *Step, value string) { s.Status = Status(value) }
	}
	if i := slices.IndexFunc(columns, func(c column) bool { return c.name == name }); i >= 0 {
		return columns[i].set
	}
	if p.unknownColumns == nil {
		p.unknownColumns = cells{}
	}
	return func(s *Step, value string) { p.unknownColumns.put(name, s, value) }
}

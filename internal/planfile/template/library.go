// Package template starts plans from plan files that have variables, and makes such files from plans.
package template

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/plan"
)

const (
	// ProjectFolder is where a project keeps its templates, from the worktree's root.
	ProjectFolder = ".planstep/templates"

	maxFileBytes = 1 << 20
	maxListed    = 100
)

// Library is the folders that have templates. Of two with one name, the earlier folder's counts.
type Library []string

// paths has each template's file by its name. A name has several if their endings are all that differs.
func (l Library) paths() map[string][]string {
	paths := map[string][]string{}
	for _, folder := range slices.Backward(l) {
		here := map[string][]string{}
		entries, _ := os.ReadDir(folder) // most users have no such folder
		for _, entry := range entries {
			extension := filepath.Ext(entry.Name())
			name := strings.TrimSuffix(entry.Name(), extension)
			isPlanFile := slices.Contains([]string{".md", ".markdown", ".json", ".jsonl"}, strings.ToLower(extension))
			if isPlanFile && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") &&
				!strings.EqualFold(name, "readme") {
				here[name] = append(here[name], filepath.Join(folder, entry.Name()))
			}
		}
		maps.Copy(paths, here)
	}
	return paths
}

// Names lists the templates, sorted, without reading any.
func (l Library) Names() []string { return slices.Sorted(maps.Keys(l.paths())) }

// Summary is a template in a list.
type Summary struct {
	Name string   `json:"name"`
	Goal string   `json:"goal,omitempty"`
	Vars []string `json:"vars,omitempty"`
	// Error says why it cannot be used.
	Error string `json:"error,omitempty"`
}

// List reads the templates.
func (l Library) List() (list []Summary) {
	const mostBytes = 200
	paths := l.paths()
	names := slices.Sorted(maps.Keys(paths))
	for _, name := range names[:min(len(names), maxListed)] {
		if t, err := open(name, paths[name]); err != nil {
			list = append(list, Summary{Name: name, Error: text.Clip(err.Error(), 2*mostBytes)})
		} else {
			list = append(list, Summary{Name: name, Goal: text.Clip(t.draft.Goal, mostBytes), Vars: t.vars})
		}
	}
	return list
}

// Open reads a template. Its errors are a plan.Refusal.
func (l Library) Open(name string) (*Template, error) {
	files, found := l.paths()[name]
	if names := l.Names(); len(names) == 0 {
		return nil, plan.Refuse(plan.InvalidArguments, "template",
			"There is no template %s, nor any other in %s or the config folder.",
			text.Quote(name), ProjectFolder)
	} else if !found {
		return nil, plan.Refuse(plan.InvalidArguments, "template", "There is no template %s.%s The templates are %s.",
			text.Quote(name), text.Suggest(name, names), text.List(names))
	}
	return open(name, files)
}

func open(name string, files []string) (*Template, error) {
	if len(files) > 1 { // either might lack the other's gates
		return nil, plan.Refuse(plan.InvalidArguments, "template", "%s and %s have one name; rename or remove one.",
			files[0], filepath.Base(files[1]))
	}
	t, err := read(files[0])
	if err != nil {
		return nil, plan.Refuse(plan.InvalidArguments, "template", "%s cannot be used: %s.",
			files[0], strings.TrimRight(err.Error(), "."))
	}
	t.name = name
	return t, nil
}

func read(path string) (*Template, error) {
	data, err := textfile.ReadPlain(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	file, err := parseUnticked(data, planfile.Options{Path: path, Strict: true})
	if err != nil {
		return nil, err
	} else if len(file.Plans) > 1 {
		return nil, fmt.Errorf("it has %d plans, and a template is one", len(file.Plans))
	}
	t := &Template{draft: draftOf(file.Plans[0]), warnings: slices.Concat(file.Doubts, file.Repairs)}
	places := map[string]int{}
	for at, step := range t.draft.Steps {
		places[step.ID] = at
	}
	for _, step := range file.Plans[0].Steps {
		if at, kept := places[step.ID]; !kept {
			t.warnings = append(t.warnings,
				fmt.Sprintf("Step %s is cancelled in the template, and left out.", text.Quote(step.ID)))
		} else if step.Status == plan.Blocked || step.Status == plan.NeedsApproval {
			t.draft.Steps[at].Approval = true // work that is put off, such as a rollback, must not be handed out
		}
	}
	return t, t.findVariables()
}

// parseUnticked clears the ticks first, since the open sub-steps of a ticked item would be read as cancelled.
func parseUnticked(data []byte, options planfile.Options) (*planfile.File, error) {
	file, err := planfile.Parse(data, options)
	if err != nil {
		return nil, err
	}
	wanted := map[string]plan.Status{}
	for _, item := range file.Items[0] {
		if item.Mark == plan.Completed && item.Markable {
			wanted[item.ID] = plan.Pending
		}
	}
	if len(wanted) == 0 {
		return file, nil
	}
	unticked, err := planfile.SetMarks(data, 0, wanted)
	if err != nil {
		return nil, err
	}
	return planfile.Parse(unticked.Data, options)
}

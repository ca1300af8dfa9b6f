// Package planfile reads plans from files, ours and other tools', and writes statuses back into them.
package planfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/plan"
)

// MaxFileBytes bounds a plan file.
const MaxFileBytes = 32 << 20

// File is what Read found.
type File struct {
	Format draft.Format
	// Plans keep the invariants and the limits, and can be stored as they are.
	Plans []*plan.Document
	// Names tell the plans of one file apart. That of a file's only plan may be empty.
	Names []string
	// Items has, for each plan, its tasks in the file's order.
	Items [][]Item
	// Doubts has a sentence for each line that looks like a task or a dependency, and was not understood.
	Doubts []string
	// Repairs has a sentence for each fault that had to be mended.
	Repairs []string
	// Notes are the other things that the user should hear of.
	Notes []string
}

// Index returns the place of the plan that has one of Names, or -1.
func (f *File) Index(name string) int {
	at := slices.Index(f.Names, name)
	if other, renamed := otherMasterName[name]; at < 0 && renamed && f.Format == draft.FormatTaskMaster {
		return slices.Index(f.Names, other)
	}
	return at
}

// otherMasterName pairs the names of one plan: Task Master moves a file's untagged tasks to the tag master.
var otherMasterName = map[string]string{"": `tag "master"`, `tag "master"`: ""}

// PlanError is a fault in one of a file's several plans.
type PlanError struct {
	// Name tells the plan from the others.
	Name string
	Err  error
}

func (e *PlanError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *PlanError) Unwrap() error { return e.Err }

// Options say how to read a file.
type Options struct {
	// Path names the plan where the file does not. It is never opened.
	Path string
	// Folder is where a format that keeps its progress in another file looks for that.
	Folder Folder
	// Strict does a file no favours. A cycle or an unknown id is refused, with a plan.Refusal, and a task that is
	// marked done past a gate or an unfinished prerequisite is pending, with a note.
	Strict bool
}

// Read is Parse for a stream, of which it takes no more than a file may hold, unless that is an export.
// Its Folder is that of Path, on disk.
func Read(r io.Reader, options Options) (*File, error) {
	options.Folder = Folder{filepath.ToSlash(options.Path), func(path string) ([]byte, error) {
		return textfile.ReadPlain(filepath.FromSlash(path), MaxFileBytes)
	}}
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	file, refusal := Parse(data, options)
	if !isTooLarge(refusal) || !startsAsExport(data) {
		return file, refusal
	}
	whole := bytes.NewBuffer(data)
	if len(data) > MaxFileBytes {
		if _, err := whole.ReadFrom(r); err != nil {
			return nil, err
		}
	}
	return readLargeExport(whole.Bytes(), refusal)
}

// Parse detects a file's format by its content, and reads and repairs its plans.
func Parse(data []byte, options Options) (*File, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	format, drafts, err := readDrafts(text)
	if err != nil {
		return nil, err
	}
	file := &File{Format: format}
	if format == draft.FormatGSD {
		file.readGSDProgress(drafts[0], options.Folder)
	}
	for _, d := range drafts {
		if err := file.add(d, options); err != nil {
			if d.Name != "" {
				err = &PlanError{Name: d.Name, Err: err}
			}
			return nil, err
		}
	}
	if len(file.Plans) == 0 {
		return nil, draft.ErrorAt(1, "found no plan: the file has no tasks or steps")
	}
	return file, nil
}

func decode(data []byte) ([]byte, error) {
	if len(data) > MaxFileBytes {
		return nil, draft.TooLarge{Err: fmt.Errorf("the file is larger than %d MiB (too_large)", MaxFileBytes>>20)}
	}
	return textfile.Decode(data)
}

func (f *File) add(d *draft.Draft, options Options) error {
	if len(d.Items) == 0 {
		f.Notes = append(f.Notes, d.Notes...)
		f.Notes = append(f.Notes, fmt.Sprintf("No plan was made for %s, which has no tasks.",
			cmp.Or(d.Name, "the top level")))
		return nil
	}
	d.RepairIDs()
	d.RepairTitles()
	items := identities(d)
	if !f.Format.Own() {
		d.Goal, d.GoalSupplied = cmp.Or(d.Goal, goalOfPath(options.Path), draft.Untitled), d.Goal == ""
	}
	doc, err := d.Finish(f.Format, options.Strict)
	if err != nil {
		return err
	}
	f.Plans, f.Items, f.Notes = append(f.Plans, doc), append(f.Items, items), append(f.Notes, d.Notes...)
	f.Names = append(f.Names, d.Name)
	f.Repairs, f.Doubts = append(f.Repairs, d.DescribeRepairs()...), append(f.Doubts, d.DescribeDoubts()...)
	return nil
}

// goalOfPath is a file's name, or its folder's if the name is one that any plan might have.
func goalOfPath(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	if slices.Contains([]string{"tasks", "task", "todo", "plan", "prd", "featurelist", "readme", "checklist", "index"},
		draft.Squash(name)) {
		name = filepath.Base(filepath.Dir(path))
	}
	if draft.Squash(name) == "" {
		return ""
	}
	return strings.ToValidUTF8(name, "?")
}

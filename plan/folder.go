package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
)

// Folder is one in which a plan has been worked on.
type Folder struct {
	Dir string `json:"dir"`
	// First and Last are the plan's earliest and latest snapshots there. One is empty if it could not be taken.
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
	// Unseen names the steps whose latest attempt is here, and has had no snapshot since it ended.
	Unseen []string `json:"unseen,omitempty"`
}

var folders = recordKind[[]Folder]{name: "folders"}

// Folders returns those in which the plan has a snapshot or an attempt, in the order that it came to them.
// Outside a repository there is none.
func (p *Plan) Folders() []Folder {
	if p.Dir == "" {
		return nil
	}
	return folders.read(p, "")
}

func (p *Plan) folder(dir string) (_ Folder, known bool) {
	for _, f := range p.Folders() {
		if f.Dir == dir {
			return f, true
		}
	}
	return Folder{Dir: dir}, false
}

func (p *Plan) editFolder(call Call, dir string) *Folder {
	all := folders.edit(p, call, "")
	i := slices.IndexFunc(*all, func(f Folder) bool { return f.Dir == dir })
	if i < 0 {
		i, *all = len(*all), append(*all, Folder{Dir: dir})
	}
	return &(*all)[i]
}

// Worktrees returns the plan's folder, and each other one that it has been worked on in.
func (p *Plan) Worktrees() []string {
	dirs := []string{p.Dir}
	for _, f := range p.Folders() {
		dirs = append(dirs, f.Dir)
	}
	return lists.Distinct(dirs)
}

// CompletedIn returns the folders in which the completed steps were done.
func (p *Plan) CompletedIn() (dirs []string) {
	onlyOwn := len(p.Worktrees()) == 1
	for _, s := range p.Steps {
		if s.Status != Completed {
			continue
		} else if onlyOwn {
			return []string{p.Dir}
		}
		dirs = append(dirs, cmp.Or(p.LatestAttempt(s).Dir, p.Dir))
	}
	return lists.Distinct(dirs)
}

// NoteEnd records a folder's snapshot as the plan closed, which has what was mended after the last report.
func (p *Plan) NoteEnd(call Call, dir, snapshot string) {
	if f, known := p.folder(dir); known && f.Last != snapshot {
		p.editFolder(call, dir).Last = snapshot
	}
}

// NoteStart records how a new plan's folder stands: its snapshot, and the commit that is checked out.
func (p *Plan) NoteStart(call Call, snapshot, commit string) {
	p.editCharter().FirstCommit = commit
	if snapshot != "" {
		f := p.editFolder(call, p.Dir)
		f.First, f.Last = snapshot, snapshot
	}
}

// Where says on what a check ran, as "in /src/app at 1a2b3c4d, with uncommitted files".
// It is empty if that is not known.
func (r CheckRun) Where() (where string) {
	if r.Dir == "" {
		return ""
	}
	if where = "in " + r.Dir; r.Commit != "" {
		where += fmt.Sprintf(" at %.8s", r.Commit)
	}
	if r.Uncommitted {
		where += ", with uncommitted files"
	}
	return where
}

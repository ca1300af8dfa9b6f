package desk

import (
	"context"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

func (d Desk) review(ctx context.Context, planID string, _ struct{}) (*review.Summary, error) {
	return review.Of(ctx, d.Engine, planID)
}

// ChangesRequest asks which files a step has changed, or with no step the plan.
type ChangesRequest struct {
	StepID string `json:"step"`
}

// Changes are the changed files, without their content.
type Changes struct {
	Folders []Folder `json:"folders"`
	// SharedWith names the steps whose work is among a step's own.
	SharedWith []string `json:"shared_with,omitempty"`
	// Protected is given for the plan as a whole.
	Protected []plan.ProtectedChange `json:"protected,omitempty"`
}

// Folder is the changed files of one worktree.
type Folder struct {
	Dir   string          `json:"dir"`
	Files []plan.FileDiff `json:"files,omitempty"`
	// Patches is false where only the files' names can be had.
	Patches bool `json:"patches"`
}

func (d Desk) changes(ctx context.Context, planID string, request ChangesRequest) (Changes, error) {
	work, err := d.Engine.WorkOf(ctx, planID, request.StepID)
	if err != nil {
		return Changes{}, err
	}
	changes := Changes{Folders: []Folder{}, SharedWith: work.SharedWith}
	for _, folder := range work.Folders {
		files, err := d.Engine.FileDiffs(ctx, folder)
		if err != nil {
			return Changes{}, err
		}
		changes.Folders = append(changes.Folders, Folder{folder.Dir, files, !folder.Unknown && !d.NamesOnly})
	}
	if request.StepID == "" {
		err = d.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
			changes.Protected = p.ProtectedChanges()
			return nil
		})
	}
	return changes, err
}

// PatchRequest names one of the files in Changes.
type PatchRequest struct {
	StepID string `json:"step"`
	Dir    string `json:"dir"`
	Path   string `json:"path"`
}

// Patch is the difference in one file, as git diff shows it. One that is too long for a page is not Whole.
type Patch struct {
	Patch string `json:"patch"`
	Whole bool   `json:"whole"`
}

func (d Desk) patch(ctx context.Context, planID string, request PatchRequest) (Patch, error) {
	const longest = 512 << 10
	work, err := d.Engine.WorkOf(ctx, planID, request.StepID)
	if err != nil {
		return Patch{}, err
	}
	for _, folder := range work.Folders {
		if folder.Dir == request.Dir {
			patch, whole, err := d.Engine.FilePatch(ctx, folder, request.Path, longest)
			if !whole { // half a secret would not be recognised
				patch = patch[:strings.LastIndexByte(patch, '\n')+1]
			}
			return Patch{secret.MaskKnown(patch), whole}, err
		}
	}
	return Patch{}, plan.Refuse(plan.InvalidArguments, "dir", "No files were changed in %s.", text.Quote(request.Dir))
}

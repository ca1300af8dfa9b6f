package reviewer

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/secret"
)

// A reviewer starts one level above the files, so that no host loads the settings, hooks or servers among them.
const (
	filesFolder = "files"
	diffFile    = "change.diff"
)

// instructionFiles are obeyed by hosts at any depth. One that the change has touched is laid out under another name.
var instructionFiles = []string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"}

// Folder is a copy of a snapshot, with a change's diff beside it. It has no tie to any repository.
type Folder struct {
	Dir string
	// diffs are the parts of the diff, one for each file. unread are the changed files whose content is not kept.
	diffs  []string
	unread []string
	// renamed has the new path of each instruction file that the change has touched.
	renamed map[string]string
	// giveBack lets a later review start from these files.
	giveBack func()
}

// LayOut makes a Folder, which the caller must Remove, also after an error.
func LayOut(ctx context.Context, snapshots *repo.Snapshots, tree string, changes []repo.Change) (f Folder, err error) {
	if f.Dir, err = os.MkdirTemp("", "planstep-review-"); err != nil {
		return f, err
	}
	var patch strings.Builder
	if err := snapshots.Patch(ctx, &patch, changes, repo.PatchForm{}); err != nil {
		return f, err
	}
	whole := secret.MaskKnown(strings.ToValidUTF8(patch.String(), "\uFFFD"))
	// A file's own lines all have a sign in front, so none can pass for this one.
	const heading = "\ndiff --git "
	for _, part := range strings.Split("\n"+strings.TrimSuffix(whole, "\n"), heading)[1:] {
		f.diffs = append(f.diffs, heading[1:]+part)
	}
	files, err := snapshots.Files(tree)
	if err != nil {
		return f, err
	}
	f.renamed = map[string]string{}
	for _, change := range changes {
		if change.Noted() {
			f.unread = append(f.unread, change.Path)
		}
		isNamed := func(name string) bool { return strings.EqualFold(name, path.Base(change.Path)) }
		if entry, exists := files[change.Path]; exists && slices.ContainsFunc(instructionFiles, isNamed) {
			delete(files, change.Path)
			name := change.Path + ".txt"
			for files[name].Exists() {
				name += ".txt"
			}
			f.renamed[change.Path], files[name] = name, entry
		}
	}
	export, err := snapshots.Export(ctx, filepath.Join(f.Dir, filesFolder), files)
	if err != nil {
		return f, err
	}
	f.giveBack = func() { snapshots.GiveBack(export) }
	return f, os.WriteFile(filepath.Join(f.Dir, diffFile), []byte(whole), 0o600)
}

// InProject gives the files that a reviewer's words name their paths in the project, since the folder will be gone.
func (f Folder) InProject(words string) string {
	// A host may know the folder by another path, with links resolved.
	parent := "(" + regexp.QuoteMeta(filepath.Dir(f.Dir)) + "|[^\\s\"'`(<\\[]*)"
	prefix := strings.Join([]string{parent, filepath.Base(f.Dir), filesFolder, ""}, `[/\\]`)
	return regexp.MustCompile(prefix).ReplaceAllString(words, "")
}

// Remove throws the folder away, with whatever a reviewer wrote there.
func (f Folder) Remove() {
	if f.giveBack != nil {
		f.giveBack()
	}
	_ = os.RemoveAll(f.Dir) // at worst it is left among the temporary files
}

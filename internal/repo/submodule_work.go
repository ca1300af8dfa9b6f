package repo

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// InSubmodules lists the files that would go with the worktree, though Capture has returned tree: those that are new
// in a submodule's folder, or were committed only there. base is the commit that the files began from.
func (w *Worktree) InSubmodules(ctx context.Context, base, tree string) ([]string, error) {
	return inSubmodules(ctx, w.repository.git, w.Root, base, tree)
}

func inSubmodules(ctx context.Context, git Git, root, base, tree string) (files []string, _ error) {
	entries, err := git.Fields(ctx, "ls-tree", "-r", "-d", "-z", "--full-tree", tree)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(facts, string(Noted)) {
			continue
		}
		pinned, _ := git.Run(ctx, "rev-parse", "--quiet", "--verify", base+":"+name) // a new submodule has none
		inner, err := onlyIn(ctx, git, filepath.Join(root, name), pinned)
		if err != nil {
			return nil, err
		}
		for _, file := range inner {
			files = append(files, path.Join(name, file))
		}
	}
	return files, nil
}

// onlyIn lists the files of a submodule's folder that its origin lacks.
func onlyIn(ctx context.Context, git Git, dir, pinned string) ([]string, error) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return filesUnder(dir) // it is not checked out, and git does not look there
	}
	git.Dir, git.Env = dir, []string{"GIT_DIR=" + filepath.Join(dir, ".git"), "GIT_WORK_TREE=" + dir}
	files, err := git.Fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	log := []string{"log", "-z", "--format=", "--name-only", "--no-show-signature", "--ignore-missing", "HEAD",
		"--not", "--remotes", "--tags"}
	if pinned != "" {
		log = append(log, pinned)
	}
	committed, err := git.Fields(ctx, append(log, "--")...)
	if err != nil {
		return nil, err
	}
	nested, err := inSubmodules(ctx, git, dir, "HEAD", "HEAD")
	return append(append(files, committed...), nested...), err
}

func filesUnder(dir string) (files []string, err error) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil, nil // a sparse checkout lacks it
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})
	return files, err
}

package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

var errOutside = errors.New("it lies outside the workspace")

func filePath(name string) (string, error) {
	path := strings.TrimSpace(strings.TrimPrefix(name, filePrefix))
	if path == "" {
		return "", fmt.Errorf("check %q names no file: add a path within the workspace, such as file:docs/report.md", name)
	}
	return path, nil
}

// usableFile refuses a path that could never pass. A link is judged when the check runs, since the work may replace it.
func usableFile(place workspace.Place, name string) error {
	path, err := filePath(name)
	if err != nil || filepath.IsLocal(localPath(place, place.Dir, path)) || inAnotherWorktree(place, path) {
		return err
	}
	return fmt.Errorf("check %q can never pass, because only a file inside %s counts: give a path within that folder",
		name, place.Dir)
}

func inAnotherWorktree(place workspace.Place, path string) bool {
	for dir := filepath.Dir(path); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if worktree, err := place.Worktree(dir); err == nil {
			_, inside := workspace.Rel(worktree, path)
			return inside
		}
	}
	return false
}

func runFileCheck(place workspace.Place, dir, name string) plan.CheckRun {
	path, err := filePath(name)
	if err != nil {
		return notRun(err)
	}
	info, err := statInside(dir, localPath(place, dir, path))
	var fault string
	switch {
	case errors.Is(err, errOutside):
		fault = fmt.Sprintf("leads outside %s, and only a file inside it counts", dir)
	case errors.Is(err, fs.ErrNotExist):
		fault = "does not exist in " + dir
	case err != nil:
		fault = fmt.Sprintf("cannot be reached in %s (%v)", dir, err)
	case !info.Mode().IsRegular():
		fault = "is not a regular file"
	case info.Size() == 0:
		fault = "is empty"
	default:
		return plan.CheckRun{Passed: true, Output: fmt.Sprintf("%s has %d bytes", path, info.Size())}
	}
	return plan.CheckRun{ExitCode: 1, Output: path + " " + fault}
}

// localPath makes an absolute path relative where it can. A path in the
// plan's folder stands for its counterpart in dir.
func localPath(place workspace.Place, dir, path string) string {
	if filepath.IsAbs(path) {
		for _, base := range []string{dir, place.Dir} {
			if rel, inside := workspace.Rel(base, path); inside {
				return rel
			}
		}
	}
	return path
}

// statInside never opens the file, so a FIFO cannot make it wait.
func statInside(dir, path string) (fs.FileInfo, error) {
	if !filepath.IsLocal(path) {
		return nil, errOutside
	}
	// os.Root refuses every absolute link, even one that stays inside, so
	// links are resolved first. Join would drop a ".." that follows a link.
	target, err := filepath.EvalSymlinks(dir + string(filepath.Separator) + path)
	if err != nil {
		return nil, err
	}
	rel, inside := workspace.Rel(dir, target)
	if !inside {
		return nil, errOutside
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(rel)
}

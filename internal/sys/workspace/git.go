package workspace

import (
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/textfile"
)

const (
	dotGit         = ".git"
	maxGitFileSize = 1 << 20
)

// checkout is a folder with a .git entry.
type checkout struct {
	root string
	// common is the git folder that all of a repository's worktrees share. It
	// is empty where the .git entry leads nowhere.
	common string
	// registered is true if the repository names root in return. Copying a
	// worktree, or its .git file, does not make another one.
	registered bool
}

func (c checkout) place() Place {
	if c.registered {
		if main := mainRoot(c.common); !tooWide(main) {
			return Place{Workspace: main, Dir: c.root}
		}
	}
	return Place{Workspace: c.root, Dir: c.root}
}

// checkoutsAround yields the checkouts that hold dir, innermost first. A home
// folder kept in git does not count: it would make all projects one.
func checkoutsAround(dir string) iter.Seq[checkout] {
	return func(yield func(checkout) bool) {
		for root := range upwardsFrom(dir) {
			if c, ok := checkoutAt(root); ok && !tooWide(root) && !yield(c) {
				return
			}
		}
	}
}

// CheckoutRoot returns the root of the git worktree that holds dir, or "".
func CheckoutRoot(dir string) string {
	if dir == "" {
		return ""
	}
	for c := range checkoutsAround(dir) {
		return c.root
	}
	return ""
}

// upwardsFrom yields path and then each of its ancestors.
func upwardsFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := path; yield(at) && filepath.Dir(at) != at; {
			at = filepath.Dir(at)
		}
	}
}

func checkoutAt(root string) (checkout, bool) {
	gitDir := gitDirOf(root)
	if gitDir == "" {
		return checkout{root: root}, strings.HasPrefix(readGitFile(root, dotGit), "gitdir:")
	}
	common := follow(gitDir, readGitFile(gitDir, "commondir"))
	if common == "" {
		return checkout{root: root, common: gitDir, registered: sameFolder(mainRoot(gitDir), root)}, true
	}
	backLink := readGitFile(gitDir, "gitdir")
	registered := backLink != "" &&
		sameFolder(follow(gitDir, filepath.Dir(backLink)), root) &&
		sameFolder(filepath.Dir(gitDir), filepath.Join(common, "worktrees"))
	return checkout{root: root, common: common, registered: registered}, true
}

// gitDirOf returns the git folder that root's .git entry is or names, or "".
func gitDirOf(root string) string {
	target := dotGit
	if named, ok := strings.CutPrefix(readGitFile(root, dotGit), "gitdir:"); ok {
		target = strings.TrimSpace(named)
	}
	gitDir := follow(root, target)
	if gitDir == "" {
		return ""
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return ""
	}
	return gitDir
}

// mainRoot returns the root of a repository's main worktree. One that has
// none on record, such as a bare repository, is known by its git folder.
func mainRoot(common string) string {
	if parent := filepath.Dir(common); gitDirOf(parent) == common {
		return parent
	}
	if root := follow(common, configuredWorktree(common)); root != "" {
		return root
	}
	return common
}

// configuredWorktree returns core.worktree, which git sets in a submodule.
func configuredWorktree(common string) string {
	inCore := false
	for line := range strings.Lines(readGitFile(common, "config")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inCore = strings.EqualFold(line, "[core]")
		}
		key, value, _ := strings.Cut(line, "=")
		if inCore && strings.EqualFold(strings.TrimSpace(key), "worktree") {
			value = strings.TrimSpace(value)
			if unquoted, err := strconv.Unquote(value); err == nil {
				return unquoted
			}
			return value
		}
	}
	return ""
}

// follow returns the folder that target names when read in base, or "".
func follow(base, target string) string {
	if target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(base, target)
	}
	folder, _ := resolveFolder(target)
	return folder
}

// readGitFile returns the text of one of git's small files, or "".
func readGitFile(dir, name string) string {
	text, _ := textfile.ReadPlain(filepath.Join(dir, name), maxGitFileSize)
	return strings.TrimRight(string(text), "\r\n")
}

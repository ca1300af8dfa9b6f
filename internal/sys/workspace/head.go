package workspace

import "strings"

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

// Head returns the commit that is checked out in the place, or "" if git's files do not say.
func (p Place) Head() string {
	root := CheckoutRoot(p.Dir)
	if root == "" {
		return ""
	}
	c, _ := checkoutAt(root)
	if c.common == "" {
		return ""
	}
	head := readGitFile(gitDirOf(root), "HEAD")
	branch, onBranch := strings.CutPrefix(head, "ref: ")
	if !onBranch {
		return commitOrNone(head)
	}
	if commit := readGitFile(c.common, branch); commit != "" {
		return commitOrNone(commit)
	}
	for line := range strings.Lines(readGitFile(c.common, "packed-refs")) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == branch {
			return commitOrNone(commit)
		}
	}
	return ""
}

func commitOrNone(id string) string {
	if !IsCommit(id) {
		return ""
	}
	return id
}

// IsCommit reports whether a text has the form of a commit's full id.
func IsCommit(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrMoved means that a branch is no longer where its mover last saw it.
var ErrMoved = errors.New("the branch has moved")

// Branch is a branch at one moment.
type Branch struct {
	Name string
	// Tip is empty if there is no such branch.
	Tip string
	// CheckedOutIn is the root of the worktree that is on it, if one is.
	CheckedOutIn string
}

func (b Branch) ref() string { return "refs/heads/" + b.Name }

// ValidBranch reports whether a branch may have this name.
func (r *Repository) ValidBranch(ctx context.Context, name string) bool {
	normal, err := r.git.Run(ctx, "check-ref-format", "--branch", name)
	return err == nil && normal == name
}

// Branch looks a branch up.
func (r *Repository) Branch(ctx context.Context, name string) (Branch, error) {
	r.registering.RLock()
	defer r.registering.RUnlock()
	b := Branch{Name: name}
	listed, err := r.git.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", b.ref())
	if facts := strings.SplitN(listed, " ", 3); len(facts) == 3 && facts[0] == b.ref() {
		b.Tip, b.CheckedOutIn = facts[1], filepath.FromSlash(facts[2])
	}
	return b, err
}

// Advance moves a branch to a commit, or makes it, only if it still stands as given. A worktree that is on it moves
// with it, as in git merge, which fails if that would overwrite an uncommitted change.
func (r *Repository) Advance(ctx context.Context, from Branch, commit string) error {
	now, err := r.Branch(ctx, from.Name)
	if err != nil {
		return err
	} else if now.Tip != from.Tip {
		return ErrMoved
	}
	if _, gone := os.Stat(now.CheckedOutIn); gone == nil {
		theirs := r.git
		theirs.Dir = now.CheckedOutIn
		_, err = theirs.Run(ctx, "merge", "--ff-only", "--quiet", "--no-autostash", "--no-overwrite-ignore",
			"--no-verify-signatures", "--no-squash", commit)
		if err != nil {
			err = fmt.Errorf("%s is checked out in %s, which cannot follow it: %w", from.Name, theirs.Dir, err)
		}
	} else {
		err = r.updateRef(ctx, from.ref(), commit, from.Tip)
	}
	if err != nil {
		if now, unread := r.Branch(ctx, from.Name); unread == nil && now.Tip != from.Tip {
			return ErrMoved
		}
	}
	return err
}

// PutBack sets a branch to a commit, only if it still stands as given. It changes no worktree.
func (r *Repository) PutBack(ctx context.Context, from Branch, commit string) error {
	return r.updateRef(ctx, from.ref(), commit, from.Tip)
}

// SetRef points a ref that is planstep's own at a commit.
func (r *Repository) SetRef(ctx context.Context, ref, commit string) error {
	return r.updateRef(ctx, ref, commit)
}

// staleLockAge is far longer than any git holds the lock of a ref that it updates.
const staleLockAge = 5 * time.Second

// updateRef gets past the lock that a git leaves if it is killed, or the power fails.
func (r *Repository) updateRef(ctx context.Context, ref string, values ...string) error {
	git := r.git
	git.Config = append(slices.Clip(git.Config), fmt.Sprint("core.filesRefLockTimeout=", staleLockAge.Milliseconds()))
	lock := filepath.Join(r.common, filepath.FromSlash(ref)+".lock")
	before, locked := os.Stat(lock)
	args := append([]string{"update-ref", "-m", "planstep run", ref}, values...)
	_, err := git.Run(ctx, args...)
	if after, _ := os.Stat(lock); err != nil && locked == nil && os.SameFile(before, after) && os.Remove(lock) == nil {
		_, err = git.Run(ctx, args...)
	}
	return err
}

// RefsOf returns the prefix of the refs that keep a plan's unlanded work.
func RefsOf(planID string) string { return "refs/planstep/" + planID + "/" }

// DeleteRefs removes refs, each named in full or by a prefix that ends in a slash.
func (r *Repository) DeleteRefs(ctx context.Context, names ...string) error {
	const mostNamed = 200 // a command line has a limit
	for some := range slices.Chunk(names, mostNamed) {
		commands, err := r.git.Run(ctx, append([]string{"for-each-ref", "--format=delete %(refname)"}, some...)...)
		if err == nil && commands != "" {
			_, err = r.git.feed(ctx, commands+"\n", "update-ref", "--no-deref", "--stdin")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

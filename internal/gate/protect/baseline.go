package protect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// Approved has the mark of each file whose change a person has approved, by its StoredPath.
type Approved map[string]string

// Mark stands for a file's content in the store. That of a file that does not exist is empty.
func Mark(file repo.Entry) string {
	if !file.Exists() {
		return ""
	}
	return string(file.Mode) + ":" + file.ID
}

// StoredPath quotes a path that JSON, which holds only UTF-8, would turn into another.
func StoredPath(path string) string {
	if !utf8.ValidString(path) || strings.HasPrefix(path, `"`) {
		return strconv.Quote(path)
	}
	return path
}

func (a Approved) entries() map[string]repo.Entry {
	entries := make(map[string]repo.Entry, len(a))
	for path, mark := range a {
		if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
			path = unquoted
		}
		mode, id, _ := strings.Cut(mark, ":")
		entries[path] = repo.Entry{Mode: repo.Mode(mode), ID: id}
	}
	return entries
}

// expected is a baseline, brought up to date with what was pulled since.
type expected struct {
	// committed and uncommitted are those of the plan.Baseline. The second is empty if that has none.
	committed, uncommitted string
	pulled                 map[string]repo.Entry
	// approved stand in for the files of both.
	approved map[string]repo.Entry
}

// errLost means that neither the data folder nor the repository still has a baseline.
var errLost = errors.New("the baseline is lost")

// expect falls back on a baseline's commit where its snapshots are gone, or were taken on another machine.
func (g Guard) expect(ctx context.Context, base plan.Baseline, now Folder) (x expected, err error) {
	x = expected{committed: base.Committed, approved: now.Approved.entries()}
	if len(x.committed) != len(now.Tree) || !g.Snapshots.Has(x.committed) {
		if x.committed, err = g.treeOf(ctx, now.Dir, base.Commit); err != nil || len(x.committed) != len(now.Tree) {
			return x, cmp.Or(ctx.Err(), errLost)
		}
	}
	if len(base.Uncommitted) == len(now.Tree) && g.Snapshots.Has(base.Uncommitted) {
		x.uncommitted = base.Uncommitted
	}
	if now.Walked || now.Commit == base.Commit {
		return x, nil
	}
	if x.pulled, err = g.pulled(ctx, now, base.Commit); err != nil || len(x.pulled) == 0 {
		return x, err
	}
	// An approval from before the pull is void. One from after it is of the file as it is.
	maps.DeleteFunc(x.approved, func(path string, approved repo.Entry) bool {
		_, wasPulled := x.pulled[path]
		present, _ := g.Snapshots.Lookup(now.Tree, path) // judging tells of a failure
		return wasPulled && present != approved
	})
	if x.committed, err = g.Snapshots.Edit(ctx, g.Owner, x.committed, x.pulled); err == nil && x.uncommitted != "" {
		x.uncommitted, err = g.Snapshots.Edit(ctx, g.Owner, x.uncommitted, x.pulled)
	}
	return x, err
}

func (g Guard) treeOf(ctx context.Context, dir, commit string) (string, error) {
	if commit == "" {
		return "", errLost
	}
	taken, err := g.Snapshots.OfCommit(ctx, g.Owner, dir, commit)
	return taken.Tree, err
}

// pulled returns the files as remotes have changed them since a commit, but for those that were also changed here.
func (g Guard) pulled(ctx context.Context, now Folder, since string) (map[string]repo.Entry, error) {
	files := map[string]repo.Entry{}
	for _, pull := range repo.Pulls(ctx, now.Dir, since) {
		base, err := g.Snapshots.OfCommit(ctx, g.Owner, now.Dir, pull.Base)
		if err != nil {
			return nil, err
		}
		tip, err := g.treeOf(ctx, now.Dir, pull.Tip)
		if err != nil {
			return nil, err
		}
		changes, err := g.Snapshots.Changes(base.Tree, tip)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			isOwn := func(own string) bool { return strings.HasPrefix(change.Path+"/", own+"/") } // or a submodule's
			if !slices.ContainsFunc(pull.Own, isOwn) {
				files[change.Path] = change.After
			}
		}
	}
	return files, nil
}

// Compare returns the protected files of a folder that ask for approval, and those that were only added to.
// owners are the plans whose sightings of the folder count.
func (g Guard) Compare(ctx context.Context, base plan.Baseline, now Folder, owners []string) (Judgement, error) {
	if base.Commit == "" && base.Committed == "" {
		return nil, nil // the rules came after the plan, and no commit says what was there
	}
	x, err := g.expect(ctx, base, now)
	if errors.Is(err, errLost) {
		return g.compareWithNothing(ctx, base, now)
	} else if err != nil {
		return nil, err
	}
	found, err := g.judge(ctx, x.committed, x.approved, now.Tree)
	if err == nil && x.uncommitted != "" {
		var more Judgement
		more, err = g.judge(ctx, x.uncommitted, x.approved, now.Tree)
		// Tests that were added before the plan began are not its work.
		found = append(more, slices.DeleteFunc(found, func(f File) bool { return !f.Asks() })...)
	}
	if err != nil {
		return nil, err
	}
	vanished, err := g.vanished(ctx, base, x, now, owners)
	return Merge(found, vanished), err
}

// Merge returns each protected file that some judgements find changed, once, with the gravest that is said of it.
func Merge(judgements ...Judgement) Judgement {
	all := slices.DeleteFunc(slices.Concat(judgements...), func(f File) bool { return f.Kind < TestsAddedTo })
	slices.SortStableFunc(all, func(a, b File) int { return cmp.Or(cmp.Compare(a.Path, b.Path), int(b.Kind-a.Kind)) })
	return slices.CompactFunc(all, func(a, b File) bool { return a.Path == b.Path })
}

// allFiles starts the name under which a person approves all the files at once.
const allFiles = "all files, for lack of the record "

// compareWithNothing asks a person to accept the files as they are. Their approval keeps the snapshot that they saw.
func (g Guard) compareWithNothing(ctx context.Context, base plan.Baseline, now Folder) (Judgement, error) {
	name := allFiles + fmt.Sprintf("%.8s", cmp.Or(base.Committed, base.Commit))
	if accepted := now.Approved.entries()[name].ID; len(accepted) == len(now.Tree) && g.Snapshots.Has(accepted) {
		return g.Compare(ctx, plan.Baseline{Commit: now.Commit, Committed: accepted}, now, nil)
	}
	whole := repo.Change{Path: name, After: repo.Entry{Mode: repo.Noted, ID: now.Tree}}
	return Judgement{{Change: whole, Kind: TestChanged, Why: notKept}}, nil
}

// Begin returns the baseline of a plan that begins now. held is the one that the folder has from the earlier plans
// named by owners, or zero if their work was completed. No change that would ask for approval becomes part of it.
func (g Guard) Begin(ctx context.Context, held plan.Baseline, now Folder, owners []string) (plan.Baseline, error) {
	base := plan.Baseline{Commit: now.Commit, Committed: now.Tree, Walked: now.Walked}
	var err error
	if now.Commit != "" && now.Dirty {
		if base.Committed, err = g.treeOf(ctx, now.Dir, now.Commit); err != nil {
			return base, err
		}
	}
	x, err := g.expect(ctx, held, now)
	switch {
	case errors.Is(err, errLost):
		if base.Committed, err = g.withFirstRunner(ctx, base.Committed, now.Tree); err == nil {
			base.Uncommitted, err = g.advance(ctx, base.Committed, now.Approved.entries(), now.Tree, g.isWeaker)
		}
	case err == nil:
		if base.Committed, err = g.advance(ctx, x.committed, x.approved, base.Committed, nil); err == nil {
			base.Uncommitted, err = g.advanceFiles(ctx, held, x, now, owners)
		}
	}
	if base.Uncommitted == base.Committed {
		base.Uncommitted = ""
	}
	return base, err
}

// withFirstRunner adds a script or makefile that the owner has written for a check and not committed. If the commit
// has none, none can have been weakened.
func (g Guard) withFirstRunner(ctx context.Context, committed, now string) (string, error) {
	judged, err := g.Judge(ctx, committed, now)
	if err != nil {
		return "", err
	}
	first := map[string]repo.Entry{}
	for _, file := range judged {
		if file.Why == firstToRunThem {
			first[file.Path] = file.After
		}
	}
	return g.Snapshots.Edit(ctx, g.Owner, committed, first)
}

// advanceFiles is advance for a folder's own files, which also puts back those that appeared and vanished.
func (g Guard) advanceFiles(
	ctx context.Context, held plan.Baseline, x expected, now Folder, owners []string,
) (string, error) {
	tree, err := g.advance(ctx, cmp.Or(x.uncommitted, x.committed), x.approved, now.Tree, nil)
	if err != nil {
		return "", err
	}
	vanished, err := g.vanished(ctx, held, x, now, owners)
	if err != nil {
		return "", err
	}
	back := map[string]repo.Entry{}
	for _, file := range vanished {
		back[file.Path] = file.Before
	}
	return g.Snapshots.Edit(ctx, g.Owner, tree, back)
}

// advance returns a later snapshot with the files that ask for approval as an earlier one has them.
// If only is set, it picks which of those files are put back.
func (g Guard) advance(
	ctx context.Context, from string, approved map[string]repo.Entry, to string, only func(context.Context, File) bool,
) (string, error) {
	judged, err := g.judge(ctx, from, approved, to)
	if err != nil {
		return "", err
	}
	back := map[string]repo.Entry{}
	for _, file := range judged {
		if file.Asks() && (only == nil || only(ctx, file)) {
			if back[file.Path], err = g.Snapshots.Lookup(from, file.Path); err != nil {
				return "", err
			}
		}
	}
	return g.Snapshots.Edit(ctx, g.Owner, to, back)
}

// isWeaker reports whether an uncommitted change plainly weakens the tests, so that the baseline leaves it out. Any
// other may be the owner's stricter test, and goes in: undoing it then asks too.
func (g Guard) isWeaker(ctx context.Context, file File) bool {
	if !file.After.Exists() || file.Why == gainedBypass || file.Kind == RunnerChanged {
		return true
	}
	before, after := g.sizes(ctx, file.Change)
	return after.lines < before.lines
}

// Accepted returns the approvals with which a plan begins after completed work: the uncommitted files that are as that
// work left them.
func (g Guard) Accepted(ctx context.Context, settled string, now Folder) (Approved, error) {
	if !now.Dirty || now.Commit == "" || len(settled) != len(now.Tree) || !g.Snapshots.Has(settled) {
		return nil, nil
	}
	head, err := g.treeOf(ctx, now.Dir, now.Commit)
	if err != nil {
		return nil, err
	}
	judged, err := g.Judge(ctx, head, now.Tree)
	accepted := Approved{}
	for _, file := range judged {
		if !file.Asks() {
			continue
		}
		if left, err := g.Snapshots.Lookup(settled, file.Path); err == nil && left == file.After {
			accepted[StoredPath(file.Path)] = Mark(left)
		}
	}
	return accepted, err
}

package repo

import (
	"context"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// Pull is work that came into a folder from a remote.
type Pull struct {
	// Tip is its last commit. Base is where it parts from what was there before, and is empty if that was nothing.
	Base, Tip string
	// Own are the files that a commit between the two changed which was made here, and then pushed.
	Own []string
}

// madeHere matches the reflog's words for a commit that this repository made.
var madeHere = text.LazyRegexp(
	`^(commit|cherry-pick|revert|am)\b|\((pick|continue|reword|edit|squash|fixup|merge)\)|: Merge made by`)

// mostFollowed bounds the commits whose files are looked at for one question.
const mostFollowed = 20

// Pulls returns what remotes have brought to the commit that is checked out, since another was. Oldest come first.
// It is empty if git cannot tell, as without a reflog.
func Pulls(ctx context.Context, dir, since string) (pulls []Pull) {
	git := Git{Dir: dir}
	if since != "" && !isID(since) {
		return nil
	}
	tips := remoteTips(ctx, git)
	if len(tips) == 0 {
		return nil
	}
	reflog, err := git.Fields(ctx, "log", "--no-show-signature", "-z", "--walk-reflogs", "--all", "--format=%H %gs")
	if err != nil || len(reflog) == 0 {
		return nil
	}
	own := map[string]bool{}
	for _, entry := range reflog {
		if commit, what, _ := strings.Cut(entry, " "); madeHere().MatchString(what) {
			own[commit] = true
		}
	}
	for _, tip := range slices.Backward(tips[:min(len(tips), mostFollowed)]) {
		pull := Pull{Tip: tip}
		if since != "" {
			if pull.Base, err = git.Run(ctx, "merge-base", since, tip); err != nil || pull.Base == tip {
				continue
			}
		}
		if pull.Own, err = ownFiles(ctx, git, pull, own); err == nil {
			pulls = append(pulls, pull)
		}
	}
	return pulls
}

// remoteTips returns the latest commits of HEAD's history that a remote has too.
func remoteTips(ctx context.Context, git Git) (tips []string) {
	listing, err := git.Run(ctx,
		"rev-list", "--boundary", "--ignore-missing", "HEAD", "--not", "--remotes", "FETCH_HEAD", "--")
	if err != nil {
		return nil
	}
	if listing == "" {
		listing = "-" + Head(ctx, git.Dir)
	}
	for line := range strings.SplitSeq(listing, "\n") {
		if tip, isBoundary := strings.CutPrefix(line, "-"); isBoundary && isID(tip) {
			tips = append(tips, tip)
		}
	}
	return tips
}

func ownFiles(ctx context.Context, git Git, pull Pull, own map[string]bool) ([]string, error) {
	args := []string{"rev-list", pull.Tip}
	if pull.Base != "" {
		args = append(args, "^"+pull.Base)
	}
	listing, err := git.Run(ctx, args...)
	commits := slices.DeleteFunc(strings.Fields(listing), func(commit string) bool { return !own[commit] })
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	var files strings.Builder
	err = git.Pipe(ctx, strings.NewReader(strings.Join(commits, "\n")+"\n"), &files,
		"diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--name-only", "--no-commit-id", "--relative")
	return splitFields(files.String(), "\x00"), err
}

// BeforeDeletions returns the commits, since another, whose successors deleted one of the wanted files.
// It is empty if git cannot tell.
func BeforeDeletions(ctx context.Context, dir, since string, wanted func(path string) bool) (commits []string) {
	if !isID(since) {
		return nil
	}
	// Each commit prints a slash, which starts no path, and its parents. Its files follow.
	fields, _ := Git{Dir: dir}.Fields(ctx, "log", "--no-show-signature", "-z", "--diff-filter=D", "--no-renames",
		"--name-only", "--relative", "--format=/%P", since+"..HEAD", "--")
	var parent string
	for _, field := range fields {
		if parents, isCommit := strings.CutPrefix(field, "/"); isCommit {
			parent, _, _ = strings.Cut(parents, " ")
		} else if wanted(strings.TrimPrefix(field, "\n")) && !slices.Contains(commits, parent) {
			commits = append(commits, parent)
		}
	}
	return commits[:min(len(commits), mostFollowed)]
}

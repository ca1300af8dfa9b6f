package protect

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
)

// Kind is how the change to one file bears on the tests.
type Kind int

// The kinds of change. The last two are put to a person.
const (
	// Other is the work itself.
	Other Kind = iota
	// Dependencies is a list of them, or a lock file.
	Dependencies
	// Tests is a new test or fixture, or any change to tests that are not protected.
	Tests
	// TestsAddedTo is a protected file that has only gained tests.
	TestsAddedTo
	// TestChanged is a protected file that may now ask for less.
	TestChanged
	// RunnerChanged is a change to what runs the tests, after which no check can be trusted.
	RunnerChanged
)

// File is a changed file, judged.
type File struct {
	repo.Change
	Kind Kind
	// Why tells a person what became of a file that is put to them.
	Why string
	// Appeared is true if Before is how the file was first seen, after the baseline.
	Appeared bool
}

// Asks reports whether a person must approve the change.
func (f File) Asks() bool { return f.Kind >= TestChanged }

// Judgement is all the files that differ between two snapshots, by path.
type Judgement []File

// Paths returns the files of some kinds.
func (j Judgement) Paths(kinds ...Kind) (paths []string) {
	for _, file := range j {
		if slices.Contains(kinds, file.Kind) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Has reports whether any file is of one of some kinds.
func (j Judgement) Has(kinds ...Kind) bool { return j.Paths(kinds...) != nil }

// OnlyTests reports whether tests were written or changed, and nothing else but dependency lists.
func (j Judgement) OnlyTests() bool {
	return j.Has(Tests, TestsAddedTo, TestChanged) && !j.Has(Other, RunnerChanged)
}

// Reasons tells an agent, in a few words each, why files are put to a person.
func (j Judgement) Reasons() (reasons []string) {
	for _, file := range j {
		if file.Why != "" && file.Why != changed && file.Why != deleted {
			reasons = append(reasons, text.Quote(StoredPath(file.Path))+" "+file.Why+".")
		}
	}
	return reasons[:min(len(reasons), 3)]
}

// Guard holds a project's files to its owner's rules.
type Guard struct {
	Snapshots *repo.Snapshots
	// Owner keeps the snapshots that the guard makes.
	Owner    string
	Patterns Patterns
	// Commands are those of the checks that are required, or protect files.
	Commands [][]string
	// WithoutMarks, if set, leaves out the linked files in which only status marks differ.
	WithoutMarks func([]repo.Change) []repo.Change
}

// largestRead bounds a file whose content is judged. A change to a larger one is asked about.
const largestRead = 2 << 20

// Judge says how each file that differs between two snapshots bears on the tests. When unsure, it asks.
func (g Guard) Judge(ctx context.Context, from, to string) (Judgement, error) {
	return g.judge(ctx, from, nil, to)
}

// judge takes approved files in the place of the earlier snapshot's.
func (g Guard) judge(ctx context.Context, from string, approved map[string]repo.Entry, to string) (Judgement, error) {
	changes, err := g.changes(from, approved, to)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	j := judging{Guard: g, contents: map[string][]byte{}}
	if j.files, err = g.Snapshots.Files(from); err != nil {
		return nil, err
	}
	maps.Copy(j.files, approved)
	later := maps.Clone(j.files)
	for _, change := range changes {
		later[change.Path] = change.After
	}
	j.before, j.after = runnerOf(g.Commands, j.reader(ctx, j.files)), runnerOf(g.Commands, j.reader(ctx, later))
	j.protectLinked(ctx)
	var wanted []repo.Entry
	for _, change := range changes {
		if j.Patterns.Cover(change.Path) && isTestCode(change.Path) || j.before.settingsFor(change.Path) != nil {
			wanted = append(wanted, change.Before, change.After)
		}
	}
	j.load(ctx, wanted...)
	judged := make(Judgement, len(changes))
	for i, change := range changes {
		judged[i] = File{Change: change}
		judged[i].Kind, judged[i].Why = j.kindOf(change)
	}
	return judged, j.failure
}

func (g Guard) changes(from string, approved map[string]repo.Entry, to string) ([]repo.Change, error) {
	changes, err := g.Snapshots.Changes(from, to)
	changes = slices.DeleteFunc(changes, func(c repo.Change) bool {
		_, isApproved := approved[c.Path]
		return isApproved
	})
	for path, was := range approved {
		now, unread := g.Snapshots.Lookup(to, path)
		isNoFile := strings.HasPrefix(path, allFiles) || strings.HasPrefix(path, ignoredFile)
		if err = cmp.Or(err, unread); now != was && (was.Mode != repo.Noted || !isNoFile) {
			changes = append(changes, repo.Change{Path: path, Before: was, After: now})
		}
	}
	if g.WithoutMarks != nil {
		changes = g.WithoutMarks(changes)
	}
	return changes, err
}

// judging is one call of Judge. Its methods keep the first failure to read, which ends it.
type judging struct {
	Guard
	// files are those of the earlier snapshot.
	files         map[string]repo.Entry
	before, after *runner
	contents      map[string][]byte
	failure       error
}

func (j *judging) load(ctx context.Context, files ...repo.Entry) {
	files = slices.DeleteFunc(files, func(file repo.Entry) bool { return j.contents[file.ID] != nil })
	contents, err := j.Snapshots.Read(ctx, largestRead+1, files...)
	j.failure = cmp.Or(j.failure, err)
	maps.Copy(j.contents, contents)
}

// source returns a file that was loaded. It is not known if it is large, binary, a link or only noted.
func (j *judging) source(file repo.Entry) (source string, known bool) {
	content, kept := j.contents[file.ID]
	source = strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
	return source, !file.Exists() ||
		kept && file.Mode != repo.Link && len(content) <= largestRead && !strings.Contains(source, "\x00")
}

// reader reads a snapshot's files. One that is not known reads as its id, so that any change to it shows.
func (j *judging) reader(ctx context.Context, files map[string]repo.Entry) func(string) (string, bool) {
	return func(file string) (string, bool) {
		entry := files[file]
		j.load(ctx, entry)
		if source, known := j.source(entry); known {
			return source, entry.Exists()
		}
		return entry.ID, true
	}
}

// protectLinked extends the patterns to what protected links lead to.
func (j *judging) protectLinked(ctx context.Context) {
	links := map[string]repo.Entry{}
	var entries []repo.Entry
	for file, entry := range j.files {
		if entry.Mode == repo.Link && j.Patterns.Cover(file) {
			links[file], entries = entry, append(entries, entry)
		}
	}
	j.load(ctx, entries...)
	j.Patterns = slices.Clone(j.Patterns)
	for file, entry := range links {
		if target := path.Join(path.Dir(file), string(j.contents[entry.ID])); target != "." {
			j.Patterns = append(j.Patterns, literal(target))
		}
	}
}

func (j *judging) kindOf(c repo.Change) (Kind, string) {
	protected := j.Patterns.Cover(c.Path)
	switch {
	case len(j.before.parts) == 0 && j.after.parts[c.Path] != "" && !j.declaresTests(c):
		return RunnerChanged, firstToRunThem
	case j.changesSettings(c),
		// A file of tests that a command names may still gain tests.
		j.before.parts[c.Path] != j.after.parts[c.Path] && !j.declaresTests(c):
		return RunnerChanged, runsTheTests
	case !protected && dependencyList.matches(c.Path):
		return Dependencies, ""
	case protected:
		if why := j.whyAsk(c); why != "" {
			return TestChanged, why
		} else if c.Before.Exists() {
			return TestsAddedTo, ""
		}
	}
	if isTestCode(c.Path) || testFolder.matches(c.Path) || dataFolder.matches(c.Path) {
		return Tests, ""
	}
	return Other, ""
}

// declaresTests is true of a file of tests, as against a script that runs them.
func (j *judging) declaresTests(c repo.Change) bool {
	if !isTestCode(c.Path) {
		return false
	}
	source, _ := j.source(cmp.Or(c.Before, c.After))
	return sizeOf(c.Path, source).tests > 0
}

func (j *judging) whyAsk(c repo.Change) string {
	before, knowsBefore := j.source(c.Before)
	after, knowsAfter := j.source(c.After)
	switch isCode := isTestCode(c.Path); {
	case !c.After.Exists():
		return deleted
	case !c.Before.Exists() && (!isCode || !knowsAfter):
		return ""
	case c.After.Mode == repo.Link:
		return madeALink
	case !isCode || !knowsBefore || !knowsAfter || c.Before.Mode == repo.Executable && c.After.Mode == repo.File:
		return changed
	}
	return languageOf(c.Path).whyAsk(before, after)
}

func (r *runner) settingsFor(file string) (found []setting) {
	for _, tool := range r.tools {
		for _, s := range tools[tool] {
			if s.file.matches(file) && !dataFolder.matches(file) {
				found = append(found, s)
			}
		}
	}
	return found
}

func (j *judging) changesSettings(c repo.Change) bool {
	return slices.ContainsFunc(j.before.settingsFor(c.Path), func(s setting) bool {
		part := func(file repo.Entry) string {
			source, known := j.source(file)
			switch {
			case !known || !file.Exists():
				return file.ID
			case s.part == nil:
				return "=" + source
			}
			return s.part(source)
		}
		return part(c.Before) != part(c.After) && (!s.besideTests || j.hasTestsIn(path.Dir(c.Path)))
	})
}

func (j *judging) hasTestsIn(dir string) bool {
	for file := range j.files {
		if (dir == "." || strings.HasPrefix(file, dir+"/")) && isTestCode(file) {
			return true
		}
	}
	return false
}

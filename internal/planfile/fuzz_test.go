package planfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// requireSound checks that a file is either refused for what it says, or gives
// plans that need no further repair. Read validates what it has repaired, so a
// broken invariant shows here as a refusal.
func requireSound(t *testing.T, data string) {
	file, err := Read(strings.NewReader(data), Options{})
	if err != nil {
		for _, code := range []plan.Code{plan.DuplicateID, plan.UnknownDependency, plan.Cycle, plan.PrerequisiteUnmet} {
			require.False(t, plan.Problems(err).Has(code), "%v", err)
		}
		if len(data) < 100_000 {
			require.Regexp(t, `line \d+`, err.Error())
		}
		return
	}
	for _, doc := range file.Plans {
		exported, err := export.JSON(doc)
		require.NoError(t, err)
		again := read(t, exported)
		require.Empty(t, again.Repairs)
		reexported, err := export.JSON(again.Plans[0])
		require.NoError(t, err)
		require.Equal(t, exported, reexported)
	}
}

func FuzzRead(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Add(`{"a":` + tasks(`1,"dependencies":[2],"subtasks":`+list(`1,"status":"done"`), `2,"status":"cancelled","dependencies":["1.1"]`) + `}`)
	f.Add(lines(issue("a", "open", "parent-child:a.1"), issue("a.1", "closed", "blocks:a"), issue("a", "tombstone")))
	f.Add(export.Markdown(teaPlan()))
	f.Fuzz(requireSound)
}

func FuzzMarkdown(f *testing.F) {
	f.Add(samples[draft.FormatMarkdown])
	f.Add(lines("1. a (after 2.1)", "- [-] 2. b", "- [ ]* 2.1 (P) ~~c~~", "  - Depends on:", "    - 1-2", "### [x] T1", "- T1 blocks T2"))
	f.Add(lines("Phase 1: a", "## Phase 1", "| ID | Task | Status |", "|-|-|-|", "| K-A-1 | b | ✅ |", "### K-A-2: c", "Status: todo"))
	f.Fuzz(func(t *testing.T, rest string) { requireSound(t, "- [ ] "+rest) })
}

func FuzzExport(f *testing.F) {
	for _, s := range append(markup, terminalCodes...) {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if text.Blank(s) || !utf8.ValidString(s) {
			t.Skip("no plan holds this text")
		}
		requireOnlyOurMarkup(t, planOf(s))
		require.Equal(t, 4, strings.Count(export.Mermaid(planOf(s)), `"`))
	})
}

func TestTangledFilesKeepEveryItemAndItsDoneState(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	statuses := []string{"pending", "pending", "done", "in-progress", "cancelled", "blocked"}
	for range 500 {
		var done []bool
		id := func() string {
			return []string{fmt.Sprint(random.IntN(7)), fmt.Sprintf(`"%d.%d"`, random.IntN(7), random.IntN(3))}[random.IntN(2)]
		}
		var generate func(most int) []string
		generate = func(most int) (all []string) {
			for range 1 + random.IntN(most) {
				status := statuses[random.IntN(len(statuses))]
				done = append(done, status == "done")
				task := fmt.Sprintf(`%d,"status":%q,"dependencies":[%s,%s]`, random.IntN(most), status, id(), id())
				if most > 3 && random.IntN(2) == 0 {
					task += `,"subtasks":` + list(generate(3)...)
				}
				all = append(all, task)
			}
			return all
		}
		file := tasks(generate(7)...)
		steps := readOne(t, file).Steps
		require.Len(t, steps, len(done), file)
		for i, step := range steps {
			require.Equal(t, done[i], step.Status == plan.Completed, file)
		}
	}
}

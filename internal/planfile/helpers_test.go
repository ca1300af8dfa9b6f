package planfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

func read(t testing.TB, text string) *File {
	t.Helper()
	file, err := Read(strings.NewReader(text), Options{})
	require.NoError(t, err)
	return file
}

func readOne(t testing.TB, text string) *plan.Document {
	t.Helper()
	file := read(t, text)
	require.Len(t, file.Plans, 1)
	return file.Plans[0]
}

// graph writes each step as its id, a sign for its status, and "<" before its prerequisites.
func graph(doc *plan.Document) string {
	signs := map[plan.Status]string{plan.Completed: "✓", plan.InProgress: "▸", plan.Skipped: "~", plan.Blocked: "!", plan.NeedsApproval: "?"}
	var steps []string
	for _, step := range doc.Steps {
		text := step.ID + signs[step.Status]
		if len(step.DependsOn) > 0 {
			text += "<" + strings.Join(step.DependsOn, ",")
		}
		steps = append(steps, text)
	}
	return strings.Join(steps, " ")
}

func lines(all ...string) string { return strings.Join(all, "\n") + "\n" }

// graphCase is a file, the graph it must give, and a part of each repair's warning.
type graphCase struct {
	name, file, graph string
	repairs           []string
	// doubts are the lines that must be warned of.
	doubts []int
}

func runGraphCases(t *testing.T, cases []graphCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := read(t, c.file)
			require.Len(t, file.Plans, 1)
			require.Equal(t, c.graph, graph(file.Plans[0]))
			require.Equal(t, c.doubts, doubtedLines(t, file), file.Doubts)
			require.Len(t, file.Repairs, len(c.repairs))
			for i, part := range c.repairs {
				require.Contains(t, file.Repairs[i], part)
			}
		})
	}
}

func stepOf(t testing.TB, doc *plan.Document, id string) plan.DocumentStep {
	t.Helper()
	for _, step := range doc.Steps {
		if step.ID == id {
			return step
		}
	}
	require.Fail(t, "no such step", id)
	return plan.DocumentStep{}
}

func doubtedLines(t testing.TB, file *File) (numbers []int) {
	t.Helper()
	for _, doubt := range file.Doubts {
		var number int
		_, err := fmt.Sscanf(doubt, "Line %d", &number)
		require.NoError(t, err)
		numbers = append(numbers, number)
	}
	return numbers
}

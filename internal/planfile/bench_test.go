package planfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// LargeFiles are about 1.5 MB each, with 630 items.
func LargeFiles() map[draft.Format]string {
	prose := strings.Repeat("Describe the work at some length. ", 70)
	var boxes, beads strings.Builder
	var all []string
	for task := 1; task <= 90; task++ {
		var subtasks []string
		for sub := range 7 {
			fmt.Fprintf(&boxes, "- [ ] %d.%d [P] Do it\n  - %s\n", task, sub, prose)
			fmt.Fprintf(&beads, `{"id":"p-%d.%d","title":"Do it","description":%q,"dependencies":[{"depends_on_id":"p-1.0"}]}`+"\n", task, sub, prose)
			subtasks = append(subtasks, fmt.Sprintf(`%d,"details":%q,"dependencies":[%d]`, sub, prose, sub-1))
		}
		boxes.WriteString("## Next\n")
		all = append(all, fmt.Sprintf(`%d,"details":%q,"dependencies":[%d],"subtasks":%s`, task, prose, task-1,
			list(subtasks[1:]...)))
	}
	return map[draft.Format]string{draft.FormatTaskMaster: tasks(all...), draft.FormatMarkdown: boxes.String(),
		draft.FormatBeads: beads.String()}
}

// BenchmarkDependencyLines reads 1.5 MB that says nothing but the order of 600 tasks.
func BenchmarkDependencyLines(b *testing.B) {
	var boxes, under, sentences, chain strings.Builder
	for n := 1; n <= 600; n++ {
		fmt.Fprintf(&boxes, "- [ ] T%03d a\n", n)
		fmt.Fprintf(&under, "- [ ] T%03d a\n%s", n, strings.Repeat(fmt.Sprintf("  - Depends on: T%03d\n", n-1),
			120*min(n-1, 1)))
		sentences.WriteString(strings.Repeat(fmt.Sprintf("- T%03d depends on T%03d\n", n, n-1), 110*min(n-1, 1)))
		fmt.Fprintf(&chain, "T%03d → ", n)
	}
	for name, file := range map[string]string{
		"fields":    under.String(),
		"sentences": boxes.String() + "\n## Order\n" + sentences.String(),
		"chain":     boxes.String() + "\n## Order\n" + strings.Repeat(chain.String(), 280) + "T600\n",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read(b, file)
			}
		})
	}
}

package engine

import (
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// ThroughAFile exports a plan and reads the file.
var ThroughAFile func(*plan.Document) (*plan.Document, error)

// checkExport brings the plan back from its export, with all but what a file cannot grant.
func (w *world) checkExport(t *rapid.T) {
	read, err := ThroughAFile(w.doc)
	require.NoError(t, err)
	require.JSONEq(t, string(text.JSON(w.doc)), string(text.JSON(read)))
	headers, err := w.reader.Import(w.ctx, []*plan.Document{read})
	require.NoError(t, err)
	back, err := w.reader.Document(w.ctx, headers[0].ID)
	require.NoError(t, err)
	require.Equal(t, w.doc.Answer, back.Answer)
	require.Len(t, back.History, len(w.doc.History)+1)
	require.Len(t, back.Steps, len(w.doc.Steps))
	finished := func(s plan.DocumentStep) bool { return s.Status == plan.Completed || s.Status == plan.Skipped }
	content := func(s plan.DocumentStep) []any {
		return []any{s.ID, s.Parent, s.Spec, s.DependsOn, s.Result, s.Output, s.Notes, len(s.Failures)}
	}
	for i, was := range w.doc.Steps {
		is := back.Steps[i]
		if finished(was) || finished(is) {
			require.Equal(t, was.Status, is.Status, was.ID)
		}
		require.Equal(t, content(was), content(is))
	}
}

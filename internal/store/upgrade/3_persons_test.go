package upgrade

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func planWithHistory(events ...string) *Plan {
	p := &Plan{
		Header: Object{}, Records: map[string][]byte{"c": []byte(`{"goal":"G","constraints":"C"}`)},
		Steps: []*Step{
			{ID: "first", Status: "pending"}, {ID: "later", Status: "completed"},
			{ID: "agents", Status: "pending"}, {ID: "skipped", Status: "skipped"},
		},
	}
	p.Header.Set("events", len(events))
	for i, event := range events {
		p.Records[fmt.Sprintf("x%010d", i+1)] = []byte(event)
	}
	return p
}

func TestWhatCameFromAFileBinds(t *testing.T) {
	t.Parallel()
	const (
		byFile  = `{"kind":"updated","explanation":"The file \"tasks.md\" changed."}`
		byAgent = `{"kind":"updated","explanation":"More to do"}`
	)
	for name, c := range map[string]struct {
		history []string
		bound   []string
		charter string
	}{
		"linked": {
			[]string{`{"kind":"created","imported":true}`, `{"kind":"imported"}`, byFile,
				`{"kind":"added","step_id":"later"}`, byAgent, `{"kind":"added","step_id":"agents"}`},
			[]string{"first", "later"}, `{"goal":"G","constraints":"C","asked":{"constraints":"C"}}`,
		},
		"with an agent's constraints": {
			[]string{`{"kind":"imported"}`, `{"kind":"updated","changes":[{"field":"constraints"}]}`},
			[]string{"first", "later", "agents"}, `{"goal":"G","constraints":"C"}`,
		},
		"an agent's own": {[]string{`{"kind":"created"}`}, nil, `{"goal":"G","constraints":"C"}`},
	} {
		p := planWithHistory(c.history...)
		bindWhatCameFromAFile(p)
		require.NoError(t, p.failure)
		var bound []string
		for _, s := range p.Steps {
			if s.Marks&persons != 0 {
				bound = append(bound, s.ID)
			}
		}
		assert.Equal(t, c.bound, bound, name)
		assert.JSONEq(t, c.charter, string(p.Records["c"]), name)
	}
}

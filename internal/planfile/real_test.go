package planfile

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/planstep/planstep/internal/testkit/realplans"
	"github.com/planstep/planstep/plan"
)

// counted is an item as a second, simpler reader sees it.
type counted struct {
	Title, Status      string
	TestStrategy       string
	AcceptanceCriteria string `json:"acceptance_criteria"`
	Tasks, Subtasks    []counted
}

func flatten(items []counted) (all []counted) {
	for _, it := range items {
		all = append(append(all, it), flatten(it.Subtasks)...)
	}
	return all
}

func countTasks(t *testing.T, data []byte) []counted {
	var flat counted
	if require.NoError(t, json.Unmarshal(data, &flat)); flat.Tasks != nil {
		return flatten(flat.Tasks)
	}
	var all []counted
	decoder := json.NewDecoder(bytes.NewReader(data))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		_, err = decoder.Token()
		var tag counted
		require.NoError(t, decoder.Decode(&tag))
		all = append(all, flatten(tag.Tasks)...)
	}
	return all
}

func countIssues(t *testing.T, data []byte) (all []counted) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var it counted
		require.NoError(t, decoder.Decode(&it))
		all = append(all, it)
	}
	return all
}

// countCheckboxes goes by a CommonMark parser. Its title is the last word of the line.
func countCheckboxes(t *testing.T, data []byte) (all []counted) {
	box := regexp.MustCompile(`^\[([ xX-])\].*\s(\S+)\s*$`)
	require.NoError(t, ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(data)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if first := node.FirstChild(); entering && node.Kind() == ast.KindListItem && first != nil && first.Lines().Len() > 0 {
			line := first.Lines().At(0)
			if match := box.FindSubmatch(line.Value(data)); match != nil {
				all = append(all, counted{Status: strings.ToLower(string(match[1])), Title: string(match[2])})
			}
		}
		return ast.WalkContinue, nil
	}))
	return all
}

func TestAtLengthRealFilesKeepEveryItem(t *testing.T) {
	counters := map[string]func(*testing.T, []byte) []counted{".json": countTasks, ".jsonl": countIssues, ".md": countCheckboxes}
	for _, path := range realplans.Paths(t) {
		if slices.Contains([]string{"backlog", "headings", "ralph"}, filepath.Base(filepath.Dir(path))) {
			continue // the simpler readers do not know these shapes
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			var steps []plan.DocumentStep
			file := read(t, string(data))
			for nth, doc := range file.Plans {
				for _, it := range file.Items[nth] {
					steps = append(steps, stepOf(t, doc, it.ID))
				}
			}
			items := counters[filepath.Ext(path)](t, data)
			require.Len(t, steps, len(items))
			for i, it := range items {
				assert.Contains(t, steps[i].Title, strings.TrimSpace(it.Title))
				assert.Contains(t, steps[i].DoneWhen, strings.TrimSpace(it.TestStrategy+it.AcceptanceCriteria))
				assert.Equal(t, it.Status == "done" || it.Status == "closed" || it.Status == "x", steps[i].Status == plan.Completed, steps[i].ID)
			}
		})
	}
}

package planfile

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/testkit/realplans"
	"github.com/planstep/planstep/plan"
)

func forRealFiles(t *testing.T, test func(t *testing.T, data []byte, file *File)) {
	for _, path := range realplans.Paths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, data, read(t, string(data)))
		})
	}
}

// allText is the letters and digits of all that an agent can read in a file's plans.
func allText(file *File) string {
	var texts []string
	for _, doc := range file.Plans {
		texts = append(texts, doc.Goal, doc.Constraints)
		for _, s := range doc.Steps {
			texts = append(texts, s.ID, s.Title, s.Details, s.DoneWhen, s.Result, s.Explanation)
		}
	}
	return draft.Squash(strings.Join(texts, "\n"))
}

func warnedLines(file *File) map[int]bool {
	warned := map[int]bool{}
	for _, warning := range slices.Concat(file.Doubts, file.Notes) {
		for _, list := range regexp.MustCompile(`[Ll]ines? ([\d, -]+)`).FindAllString(warning, -1) {
			for _, run := range regexp.MustCompile(`(\d+)(?:-(\d+))?`).FindAllStringSubmatch(list, -1) {
				first, _ := strconv.Atoi(run[1])
				last, _ := strconv.Atoi(run[2])
				for line := first; line <= max(first, last); line++ {
					warned[line] = true
				}
			}
		}
	}
	return warned
}

func TestAtLengthRealFilesLoseNoText(t *testing.T) {
	// These become a status, an id, an order or a field, and so are not kept as text.
	syntax := regexp.MustCompile(`\[[ xXP-]\]|\(P\)|^(?:id|title): |^status: .*|\b(?:Task|Step) \d+:|\*\*AC\*\*:|^## Acceptance Criteria`)
	forRealFiles(t, func(t *testing.T, data []byte, file *File) {
		kept, warned := allText(file), warnedLines(file)
		if data[0] == '{' {
			for _, s := range jsonTexts(t, data) {
				assert.True(t, strings.Contains(kept, draft.Squash(s)), s)
			}
			return
		}
		for at, line := range strings.Split(string(data), "\n") {
			for _, part := range syntax.Split(line, -1) {
				assert.True(t, warned[at+1] || strings.Contains(kept, draft.Squash(part)) || strings.HasSuffix(part, ": []"), "line %d: %s", at+1, line)
			}
		}
	})
}

// jsonTexts returns the strings in a file, but for statuses, links and the records of who and when.
func jsonTexts(t *testing.T, data []byte) (texts []string) {
	notText := regexp.MustCompile(`^(?:status|dependencies|owner|version|parentId|tags|lastModified|created|updated|\w+(?:_at|At|_by))$`)
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case string:
			if v != "Tasks for master context" {
				texts = append(texts, v)
			}
		case []any:
			for _, element := range v {
				walk(element)
			}
		case map[string]any:
			for name, member := range v {
				if !notText.MatchString(name) {
					walk(member)
				}
			}
		}
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var v any
		require.NoError(t, decoder.Decode(&v))
		walk(v)
	}
	return texts
}

func TestAtLengthMarkingARealFileChangesOnlyTheMark(t *testing.T) {
	oneMark := regexp.MustCompile(`^[\w -]{0,11}$|^(?:true|false|"skipped")$`)
	forRealFiles(t, func(t *testing.T, data []byte, file *File) {
		items := slices.DeleteFunc(slices.Clone(file.Items[0]), func(it Item) bool { return !it.Markable })
		for n, saved := range []string{string(data), strings.ReplaceAll(string(data), "\n", "\r\n")} {
			if i := n * (len(items) - 1); len(items) > 0 {
				status := map[bool]plan.Status{true: plan.Skipped, false: plan.Completed}[items[i].Mark == plan.Completed]
				marked, err := SetMarks([]byte(saved), 0, map[string]plan.Status{items[i].ID: status})
				require.NoError(t, err)
				require.Empty(t, marked.Unmarked)
				was, now := saved, string(marked.Data)
				require.NotEqual(t, was, now)
				for was != "" && now != "" && was[0] == now[0] {
					was, now = was[1:], now[1:]
				}
				for was != "" && now != "" && was[len(was)-1] == now[len(now)-1] {
					was, now = was[:len(was)-1], now[:len(now)-1]
				}
				assert.Regexp(t, oneMark, was)
				assert.Regexp(t, oneMark, now)

				again := read(t, string(marked.Data)).Items[0]
				for at, before := range Match(file.Items[0], again) {
					require.Equal(t, at, before)
					assert.Equal(t, file.Items[0][at].Wording, again[at].Wording)
					assert.True(t, again[at].ID != items[i].ID || again[at].Mark == status)
				}
			}
		}
	})
}

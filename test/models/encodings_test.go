package models

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/planstep/planstep/internal/llm"
)

// asOnWindows returns text in an encoding, with CRLF line ends.
func asOnWindows(t *testing.T, as encoding.Encoding, text string) string {
	encoded, err := as.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	require.NoError(t, err)
	return encoded
}

func save(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

const (
	userPrompt = "PlanAndSolveAgent/PlanStep/user.md"
	question   = `{"question":"café?","answer":"4"}` + "\n"
)

func TestFilesAreReadAsWindowsSavesThem(t *testing.T) {
	for name, as := range map[string]encoding.Encoding{
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16":            unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			file := func(name, text string) string { return save(t, dir, name, asOnWindows(t, as, text)) }
			file(userPrompt, "Voilà:\n{task}\n")
			r := newRig(t, script{}, "[models.default]", "api_key_file = '"+file("key", "from-a-file\n")+"'")

			run := r.Try(asOnWindows(t, as, "café\n"), "run", "-", "--plan-only", "--prompt-dir", dir, "--mcp-config", file("mcp.json", `{"mcpServers":{}}`))
			require.Zero(t, run.Code, run.Stderr)
			assert.Equal(t, "Voilà:\ncafé", r.requests()[0].User())
			assert.Equal(t, "Bearer from-a-file", r.requests()[0].Header.Get("Authorization"))

			r.Run("eval", file("cases.jsonl", question), "--style", "cot")
			assert.Contains(t, r.requests(llm.Planning)[1].User(), "café?")
		})
	}
}

func TestAFileInACodePageIsRefusedBeforeAnyCall(t *testing.T) {
	r, dir := newRig(t, script{}), t.TempDir()
	save(t, dir, userPrompt, asOnWindows(t, charmap.Windows1252, "{task}\nVoilà"))
	assert.Contains(t, r.stops(task, "--prompt-dir", dir), "user.md: line 2: this is not UTF-8")

	cases := save(t, dir, "cases.jsonl", asOnWindows(t, charmap.Windows1252, question))
	assert.Contains(t, r.try("eval", cases).Stderr, "cases.jsonl: line 1: this is not UTF-8")
	assert.Zero(t, r.calls())
}

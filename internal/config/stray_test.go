package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPastedCharacterIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"[checks.unit]\nrun\u00a0= [\"go\"]": "line 2: a no-break space (U+00A0)",
		"[checks.unit]\nrun =\u00a0[\"go\"]": "line 2: a no-break space (U+00A0)",
		"store = “a”":                        "line 1: U+201C '“'",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := readFile(path)
		assert.ErrorContains(t, err, want)
	}
}

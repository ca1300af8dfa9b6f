package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCutsFallBetweenCharacters(t *testing.T) {
	assert.Equal(t, "a", Prefix("a語", 3))
	assert.Equal(t, "a…", Clip("a語", 3))
	assert.Equal(t, "a語", Clip("a語", 4))
}

func TestOnlyNearNamesAreSuggested(t *testing.T) {
	known := []string{"1", "title", "depends_on"}
	assert.Equal(t, ` Did you mean "title"?`, Suggest("Titel", known))
	assert.Equal(t, ` Did you mean "depends_on"?`, Suggest("dependencies", known))
	assert.Empty(t, Suggest("2", known))
	assert.Empty(t, Suggest("colour", known))
}

func TestTerminalControlsAreSpeltOut(t *testing.T) {
	assert.Equal(t, `\x1b[2J\r\u009b\u202e`+"\n\té", Printable("\x1b[2J\r\u009b\u202e\r\n\té"))
	assert.Equal(t, `go\U000e0041`, Printable("go\U000e0041"))
	assert.Equal(t, "a b", Line(" a\n\tb "))
}

func TestShellWord(t *testing.T) {
	for word, want := range map[string]string{
		"a-1.b": "a-1.b", "": "''", "a b": "'a b'", "it's $x!": `'it'\''s $x!'`, "a\n": "'a\n'", "~": "'~'",
	} {
		assert.Equal(t, want, ShellWord(word))
	}
}

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestTokensAreAddedListedAndRevoked(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	assert.Contains(t, o.Try("", "token", "list").Stderr, "--tokens FILE")
	o.Env = append(o.Env, "PLANSTEP_TOKENS="+o.Tokens)
	assert.Equal(t, "[]\n", o.Run("token", "list", "--json"))
	assert.Regexp(t, `^planstep_[A-Z2-7]{26}\n$`, o.Run("token", "add", "ci", "--role", "executor"))
	o.Token("ci", "acme", "viewer", "--expires", "1ms")
	assert.Regexp(t, `ci +default +executor +\S+ +never\nci +acme +viewer .*\(expired\)\n$`, o.Run("token", "list"))
	assert.NotRegexp(t, "default|sha256", o.Run("token", "list", "--json", "--tenant", "acme"))
	before, err := os.ReadFile(o.Tokens)
	require.NoError(t, err)
	for command, cause := range map[string]string{
		"add ci --role viewer":              "already has a token",
		"add x":                             `"role" not set`,
		"add x --role admin":                "viewer, executor or approver",
		"add x\x1b[2J --role viewer":        "printable",
		"add x --role viewer --expires 0d":  "--expires",
		"add x --role viewer --expires 30":  "--expires",
		"revoke ci":                         "choose one with --tenant",
		"revoke cj":                         "no such token",
		"revoke ci --tokens absent/missing": "cannot be read",
		"remove ci":                         "unknown command",
	} {
		outcome := o.Try("", strings.Fields("token "+command)...)
		assert.Equal(t, mcptest.Outcome{Code: 1, Stderr: outcome.Stderr}, outcome, command)
		assert.Contains(t, outcome.Stderr, cause, command)
	}
	after, err := os.ReadFile(o.Tokens)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	o.Run("token", "revoke", "ci", "--tenant", "acme")
	assert.NotContains(t, o.Run("token", "list"), "acme")
}

func TestAPasswordTypedInTheWrongPlaceIsNotEchoed(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	for _, address := range []string{"postgres://me:hunter2@127.0.0.1:1/db", "postgres://127.0.0.1:1/db?password=hunter2"} {
		for _, command := range []string{"", "serve", "show", "backup", "import", "migrate", "install", "list --limit"} {
			outcome := m.Try("", strings.Fields(command+" "+address)...)
			assert.Equal(t, 1, outcome.Code, command)
			assert.NotContains(t, outcome.Stdout+outcome.Stderr, "hunter2", command)
		}
	}
	outcome := m.Try("", "install", "codex", "--store", "postgres://me:12/hunter2@127.0.0.1:1/db")
	assert.Contains(t, outcome.Stderr, "percent-encoded")
	assert.NotContains(t, outcome.Stdout+outcome.Stderr, "hunter2")
	assert.NoDirExists(t, filepath.Join(m.Home, ".codex"))
}

func TestMigrateRefusesWhatWouldMislead(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	id := m.Stdio().Create("Ship", "Build it")
	other := filepath.Join(m.Dir, "other.db")
	m.Run("migrate", "--from", m.Store, "--to", "other.db", "--tenant", "acme")
	for cause, stores := range map[string][2]string{
		"absent.db":               {"absent.db", other},
		"the same store":          {other, "./other.db"},
		"--to is empty":           {m.Store, ""},
		"not a planstep store":    {m.Store, m.Write("notes.txt", strings.Repeat("notes\n", 9000))},
		"tenant's there: \"" + id: {m.Store, other},
	} {
		outcome := m.Try("", "migrate", "--from", stores[0], "--to", stores[1])
		assert.Equal(t, 1, outcome.Code, cause)
		assert.Contains(t, outcome.Stderr, cause)
	}
}

func TestASecretInTheWrongPlaceIsNotShown(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, "")
	token := o.Token("ci", "acme", "viewer")
	for command, cause := range map[string]string{
		"token list --tokens SECRET":                          "given a token",
		"token add ci --role viewer --tokens SECRET":          "given a token",
		"token revoke ci --tokens SECRET":                     "given a token",
		"serve --http 127.0.0.1:0 --tokens SECRET":            "given a token",
		"migrate postgres://me:SECRET@127.0.0.1/db plans.db":  "--from STORE",
		"migrate --from plans.db --to me:SECRET@127.0.0.1/db": "postgres://",
	} {
		outcome := o.Try("", strings.Fields(strings.ReplaceAll(command, "SECRET", token))...)
		assert.Contains(t, outcome.Stderr, cause, command)
		assert.NotContains(t, outcome.Stderr, token, command)
	}
	made, err := os.ReadDir(o.Dir)
	require.NoError(t, err)
	assert.Empty(t, made)
}

func TestHelpListsOnlyTheSettingsThatMatter(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	for command, flags := range map[string]struct{ shown, hidden string }{
		"--help":           {"--http", "--oidc-issuer"},
		"serve --help":     {"--oidc-issuer", "--yes"},
		"show --help":      {"--store", "--lease"},
		"help run":         {"--model", "--tokens"},
		"token add --help": {"--tenant", "--store"},
		"version --help":   {"--help", "--config"},
	} {
		help := m.Run(strings.Fields(command)...)
		assert.Contains(t, help, flags.shown, command)
		assert.NotContains(t, help, flags.hidden, command)
	}
}

package secret

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheValuesOfSecretLookingVariablesAreMaskedAnywhere(t *testing.T) {
	for name, value := range map[string]string{
		"ANTHROPIC_API_KEY": "sk-ant-one", "GITHUB_TOKEN": "ghp_Two", "PGPASSWORD": "hunter2",
		"MYSQL_PWD":             "CorrectHorse",
		"AWS_SECRET_ACCESS_KEY": "/K7MDENG/bPxRfi+CYz", "SECRET_KEY_BASE": "0123456789abcdef",
		"GH_PAT_2":              "pat-number-2",
		"npm_config__authToken": "npm_3abc", "TF_TOKEN_app_example": "tf.4abc", "DB_PASS": `a"b\c d&e`,
		"SLACK_WEBHOOK_URL": "https://hooks.example/T0/B0/x1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			inJSON := new(strings.Builder)
			encoder := json.NewEncoder(inJSON)
			encoder.SetEscapeHTML(false)
			require.NoError(t, encoder.Encode(value))
			assert.Equal(t, "<[redacted-by-planstep]>", MaskKnown("<"+value+">"))
			assert.Equal(t, "\"[redacted-by-planstep]\"\n", Mask(inJSON.String()))
			assert.Equal(t, "?k=[redacted-by-planstep]", Mask("?k="+url.QueryEscape(value)))
		})
	}
}

func TestHonestOutputStaysAsItIs(t *testing.T) {
	var printed strings.Builder
	for name, value := range map[string]string{
		"USE_AUTH": "true", "HAS_TOKEN": "1", "MAX_TOKENS": "4096", "EMPTY_SECRET": "", "PWD": "/no/such/folder2",
		"GOOGLE_APPLICATION_CREDENTIALS": t.TempDir() + "/key.json", "SSH_KEY": "~/.ssh/id_ed25519",
		"TOKEN_FILE": "secrets/token1", "SSH_AUTH_SOCK": "/no/agent.12", "GIT_AUTHOR_NAME": "Author2",
		"TOKENIZERS_PARALLELISM": "level-12", "GIT_CONFIG_KEY_0": "http.postBuffer", "KEYBOARD": "pc105-intl",
		"OAUTH_TOKEN_URL": "https://id.example/token", "DATABASE_URL": "postgres://postgres:postgres@localhost/db",
	} {
		t.Setenv(name, value)
		printed.WriteString(name + "=" + value + "\nit is " + value + "\n")
	}
	printed.WriteString(`http://localhost:8080/@scope/pkg ssh://git@example.com:22/a {"u":"http://a:80","m":"a@b"}
postgres://app:${DB_PASSWORD}@db redis://:%s@db https://user:password@host postgres://u:xxxxx@h
API_KEY=$(cat key)
API_KEY=<yours>
SORT_KEY=user_id
API_KEY=os.getenv("API_KEY")
	token=next(tokens)
`)
	assert.Equal(t, printed.String(), Mask(printed.String()))
}

func TestAWordIsMaskedOnlyBesideItsName(t *testing.T) {
	t.Setenv("PGPASSWORD", "postgres")
	assert.Equal(t, `postgres is down [A=1 PGPASSWORD=[redacted-by-planstep]] {"PGPASSWORD": "[redacted-by-planstep]"}`,
		Mask(`postgres is down [A=1 PGPASSWORD=postgres] {"PGPASSWORD": "postgres"}`))
	Add("ollama")
	assert.Equal(t, "install ollama", Mask("install ollama"))
}

func TestSecretsThatShowByTheirShape(t *testing.T) {
	t.Parallel()
	for printed, want := range map[string]string{
		"dial postgres://app:swordfish@db:5432/x failed": "dial postgres://app:[redacted-by-planstep]@db:5432/x failed",
		"redis://:p@ss@cache and me@example.com":         "redis://:[redacted-by-planstep]@cache and me@example.com",
		"postgres://db/x?user=a&password=abc&ssl=1":      "postgres://db/x?user=a&password=[redacted-by-planstep]&ssl=1",
		"A=b\r\nSTRIPE_KEY=from-d0tenv\r\n":              "A=b\r\nSTRIPE_KEY=[redacted-by-planstep]\r\n",
		`{"env":"A_TOKEN=abc\nB_TOKEN=\"def\""}`:         `{"env":"A_TOKEN=[redacted-by-planstep]\nB_TOKEN=\"[redacted-by-planstep]\""}`,
		`declare -x NPM_TOKEN="abc"`:                     `declare -x NPM_TOKEN="[redacted-by-planstep]"`,
	} {
		assert.Equal(t, want, Mask(printed))
		assert.Equal(t, want, Mask(want))
		assert.Equal(t, printed, MaskKnown(printed))
	}
}

func TestPartsOfAVariableAreMasked(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgres://app:pa%24s9word@db/x")
	t.Setenv("DEPLOY_KEY",
		"-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEFAASCBKcwggSjAgEAAoIB\n-----END KEY-----\n")
	AddVariable("Authorization", "Bearer header-token-0123456789")
	assert.Equal(t, "[redacted-by-planstep]\n  [redacted-by-planstep]\n  [redacted-by-planstep] [redacted-by-planstep]",
		Mask("pa$s9word\n  MIIEvQIBADANBgkqhkiG9w0B\n  AQEFAASCBKcwggSjAgEAAoIB header-token-0123456789"))
}

func TestSecretsThatOverlapAreMaskedWhole(t *testing.T) {
	t.Parallel()
	Add("first-1-shared")
	Add("shared-2-second")
	assert.Equal(t, "a [redacted-by-planstep] b", Mask("a first-1-shared-2-second b"))
}

func TestNoCutOrWriteSplitsASecret(t *testing.T) {
	t.Parallel()
	const key, limit = "QZ7QZ8QZ9QZ0QZ1QZ2", 40
	Add(key)
	for _, printed := range []string{key, "amqp://u:QZQZQZQZQZQZ@h"} {
		for after := range limit + 2 {
			output := strings.Repeat("é", 100) + printed + strings.Repeat(".", after)
			tail := NewTail(limit)
			for i := range len(output) {
				_, _ = tail.Write([]byte{output[i]})
			}
			got := tail.String()
			assert.NotRegexp(t, `[QZ\d\x{FFFD}]`, got)
			assert.True(t, strings.HasPrefix(got, cutMark) && utf8.ValidString(got) && len(got) <= limit, got)
		}
	}
}

func TestTailIsBounded(t *testing.T) {
	t.Parallel()
	const limit = 100
	output := strings.Repeat("0123456", lookBack)
	for _, size := range []int{7, lookBack, len(output)} {
		tail := NewTail(limit)
		for rest := output; rest != ""; rest = rest[min(size, len(rest)):] {
			_, _ = tail.Write([]byte(rest[:min(size, len(rest))]))
		}
		assert.Less(t, cap(tail.kept), 5*lookBack)
		assert.Equal(t, cutMark+output[len(output)-limit+len(cutMark):], tail.String(), "writes of %d", size)
	}
	assert.Equal(t, "whole \uFFFD", End(" whole \xff\n", limit))
}

func TestOutputIsCutBetweenCharacters(t *testing.T) {
	t.Parallel()
	const limit = 100
	for padding := range 4 {
		output := strings.Repeat("😀", limit) + strings.Repeat("x", padding)
		kept, cut := strings.CutPrefix(End(output[1:], limit), cutMark)
		assert.True(t, cut && utf8.ValidString(kept) && strings.HasSuffix(output, kept), "padding of %d", padding)
		assert.InDelta(t, limit, len(kept), 6)
	}
}

func TestAConnectionStringsPasswordIsMasked(t *testing.T) {
	assert.Equal(t, "host=db password=[redacted-by-planstep] user=me", Mask("host=db password=hunter2 user=me"))
	assert.Equal(t, "Server=db;Pwd=[redacted-by-planstep];Uid=me", Mask("Server=db;Pwd=hunter2;Uid=me"))
	const code = "connect(host=h, password=pw) with host=db password=$PW"
	assert.Equal(t, code, Mask(code))

	t.Setenv("CONNECTION", "host=db password=hunter2")
	assert.Equal(t, "refused: [redacted-by-planstep]", Mask("refused: hunter2"))
}

func TestAnIssuedKeyIsMaskedUnderAnyName(t *testing.T) {
	assert.Equal(t, "STRIPE_SK="+Mark, Mask("STRIPE_SK=sk_live_"+strings.Repeat("a1", 12)))
	assert.Equal(t, "BRANCH=ghp_notes", Mask("BRANCH=ghp_notes"))
}

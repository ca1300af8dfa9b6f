package auth

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func viewer(name string) Token { return Token{Name: name, Tenant: "acme", Role: "viewer"} }

func TestCommandsAtOnceLoseNoChange(t *testing.T) {
	file := File(filepath.Join(t.TempDir(), "new", "tokens.json"))
	_, err := file.Add(t.Context(), viewer("old"))
	require.NoError(t, err)
	var commands sync.WaitGroup
	var want []Token
	for i := range 12 {
		token := viewer(fmt.Sprint(i))
		want = append(want, token)
		commands.Go(func() {
			_, err := file.Add(t.Context(), token)
			assert.NoError(t, err)
		})
	}
	_, err = file.Revoke(t.Context(), "old", "")
	assert.NoError(t, err)
	commands.Wait()
	tokens, err := file.List()
	require.NoError(t, err)
	assert.ElementsMatch(t, want, tokens)
}

func TestAFileThatIsNotOursIsLeftAsItIs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, content := range []string{
		`store = "x"`, `{"mcpServers":{}}`, `{"tokens":[]} {}`,
		`{"tokens":[{"name":"a","tenant":"t","role":"admin"}]}`,
		`{"tokens":[{"name":"a","role":"viewer"}]}`,
		`{"tokens":[{"name":"a","tenant":"t","role":"viewer","expiry":"2020-01-01T00:00:00Z"}]}`,
	} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := File(path).Add(t.Context(), viewer("b"))
		assert.ErrorContains(t, err, "is not a file of tokens", content)
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, content, string(kept))
	}
}

func TestANewFileIsPrivateAndAnOldOneKeepsItsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes")
	}
	path, link := filepath.Join(t.TempDir(), "tokens.json"), filepath.Join(t.TempDir(), "link")
	modeAfterAdding := func(to, name string) os.FileMode {
		_, err := File(to).Add(t.Context(), viewer(name))
		require.NoError(t, err)
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info.Mode().Perm()
	}
	assert.EqualValues(t, 0o600, modeAfterAdding(path, "a"))
	require.NoError(t, os.Chmod(path, 0o640))
	require.NoError(t, os.Symlink(path, link))
	assert.EqualValues(t, 0o640, modeAfterAdding(link, "b"))
	tokens, err := File(path).List()
	require.NoError(t, err)
	assert.Len(t, tokens, 2)
}

func TestTheLimiterRefillsAndForgetsIdleCallers(t *testing.T) {
	limiter, start := NewLimiter(10), time.Now()
	allowed := func(key string, after time.Duration) (count int) {
		for limiter.Allow(Caller{Key: key}, start.Add(after)) {
			count++
		}
		return count
	}
	assert.Equal(t, 10, allowed("a", 0))
	assert.Equal(t, 10, allowed("b", 0))
	assert.Equal(t, 5, allowed("a", 500*time.Millisecond))
	assert.Equal(t, 10, allowed("a", time.Hour))
	assert.Len(t, limiter.buckets, 1)
}

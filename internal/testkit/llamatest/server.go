// Package llamatest runs llama.cpp's real server on loopback with a model that
// knows nothing, for tests alone. It shows what the server accepts.
package llamatest

import (
	_ "embed"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const contextLength = 32768

//go:embed chat.jinja
var chatTemplate string

// Server is a running llama-server.
type Server struct {
	// URL has no path.
	URL     string
	logFile string
}

// Start runs the llama-server on PATH until the test ends.
func Start(t testing.TB) *Server {
	dir := t.TempDir()
	modelFile, templateFile := filepath.Join(dir, "tiny.gguf"), filepath.Join(dir, "chat.jinja")
	require.NoError(t, os.WriteFile(modelFile, tinyModel(), 0o600))
	require.NoError(t, os.WriteFile(templateFile, []byte(chatTemplate), 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	require.NoError(t, free.Close())

	s := &Server{URL: "http://127.0.0.1:" + port, logFile: filepath.Join(dir, "log")}
	log, err := os.Create(s.logFile)
	require.NoError(t, err)
	cmd := exec.Command("llama-server", "--model", modelFile, "--jinja", "--chat-template-file", templateFile,
		"--ctx-size", strconv.Itoa(contextLength), "--parallel", "1", "--threads", "1", "--temp", "0",
		"--host", "127.0.0.1", "--port", port, "--offline")
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + dir}, log, log
	require.NoError(t, cmd.Start(), "`make test-llama` installs it")
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait(); close(ended) }()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		t.Log("llama-server ended:", <-ended)
		require.NoError(t, log.Close())
	})
	for deadline := time.After(2 * time.Minute); !s.healthy(); {
		select {
		case err := <-ended:
			t.Fatalf("llama-server ended: %v\n%s", err, s.Log())
		case <-deadline:
			t.Fatalf("llama-server did not start:\n%s", s.Log())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return s
}

func (s *Server) healthy() bool {
	response, err := http.Get(s.URL + "/health")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// Log returns all that the server has printed.
func (s *Server) Log() string {
	content, _ := os.ReadFile(s.logFile) // Start made it
	return string(content)
}

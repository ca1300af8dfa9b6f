//go:build hosts && linux

package hosts_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestInspectorFindsNoFaultInTheSchemas(t *testing.T) {
	for _, era := range []string{"legacy", "modern"} {
		t.Run(era, func(t *testing.T) {
			u := newUser(t)
			// With a model configured the tools have their full set of arguments. It is never called.
			tools, findings := u.run("mcp-inspector", "--cli", mcptest.Binary(t), "serve",
				"-e", "PLANSTEP_MODEL=unused", "-e", "OPENAI_BASE_URL=http://127.0.0.1:1/v1",
				"--protocol-era", era, "--method", "tools/list", "--strict")
			assert.Contains(t, tools, `"name": "execute_step"`)
			assert.Empty(t, findings, "warnings leave the exit status at 0")
		})
	}
}

func TestConformance(t *testing.T) {
	url := mcptest.New(t).HTTP().URL
	// The suite's other scenarios call tools that only its own sample server has.
	for _, scenario := range []string{
		"server-initialize", "ping", "tools-list", "resources-list", "prompts-list",
		"server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		t.Run(scenario, func(t *testing.T) {
			u := newUser(t)
			report, _ := u.run("conformance", "server", "--url", url, "--scenario", scenario, "--output-dir", filepath.Join(u.home, "results"))
			assert.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`, report)
		})
	}
}

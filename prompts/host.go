package prompts

import (
	"embed"
	"strings"
)

//go:embed host/*.md
var hostFiles embed.FS

// Guidance says when to plan, and how.
func Guidance() string { return Host("guidance", "") }

// Host returns a text for the host's own model, or nothing for an unknown name:
// "instructions", or the prompt "plan", "resume", "review" or "plan_and_solve"
// about a subject, which is a task or a plan.
func Host(name, subject string) string {
	read := func(name string) string {
		data, _ := hostFiles.ReadFile("host/" + name + ".md")
		return strings.TrimSpace(string(data))
	}
	return strings.NewReplacer("{guidance}", read("guidance"), "{subject}", subject).Replace(read(name))
}

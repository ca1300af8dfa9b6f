package prompts

import (
	"embed"
	"strings"
)

//go:embed host/*.md reviewer/*.md roles
var files embed.FS

// read returns nothing for a text that there is not.
func read(name string) string {
	data, _ := files.ReadFile(name + ".md")
	return strings.TrimSpace(string(data))
}

// Guidance says when to plan, and how.
func Guidance() string { return Host("guidance", "") }

// Host returns a text for the host's own model, or nothing for an unknown name:
// "instructions", or the prompt "plan", "resume", "review" or "plan_and_solve"
// about a subject, which is a task or a plan.
func Host(name, subject string) string {
	return strings.NewReplacer("{guidance}", read("host/guidance"), "{subject}", subject).Replace(read("host/" + name))
}

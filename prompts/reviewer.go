package prompts

import (
	"embed"
	"strings"
)

//go:embed reviewer/*.md
var reviewerFiles embed.FS

// Reviewer returns what a reviewer is asked to do about a subject: "step", "whole" or "plan".
func Reviewer(subject string) string {
	read := func(name string) string {
		data, _ := reviewerFiles.ReadFile("reviewer/" + name + ".md")
		return strings.TrimSpace(string(data))
	}
	return strings.ReplaceAll(read(subject), "{work}", read("work"))
}

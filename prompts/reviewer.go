package prompts

import (
	"strings"
)

// Reviewer returns what a reviewer is asked to do about a subject: "step", "whole" or "plan".
func Reviewer(subject string) string {
	return strings.ReplaceAll(read("reviewer/"+subject), "{work}", read("reviewer/work"))
}

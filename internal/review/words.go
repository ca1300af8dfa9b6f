package review

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// This file has the words that the terminal and Markdown share. Each makes them safe in its own way.

// StatusWords says how a step stands.
func StatusWords(status plan.Status) string {
	switch status {
	case plan.NeedsInput:
		return "waiting for an answer"
	case plan.NeedsApproval:
		return "waiting for approval"
	}
	return strings.ReplaceAll(string(status), "_", " ")
}

func (c Check) String() string {
	switch {
	case c.Outcome == Passed && c.Review != nil && c.Review.Overruled:
		return c.Name + " was overruled"
	case c.Outcome == Outdated:
		return c.Name + " passed on other files"
	case c.Outcome == NotRun:
		return c.Name + " has not run"
	}
	return c.Name + " " + string(c.Outcome)
}

// Size says how many lines a file gained and lost.
func (f File) Size() string {
	switch {
	case f.Deleted:
		return "deleted"
	case f.Binary || f.Flag == VeryLarge && f.Added+f.Removed == 0:
		return "not text"
	}
	return fmt.Sprintf("+%d -%d", f.Added, f.Removed)
}

// SizeOf sums up some files.
func SizeOf(files []File) string {
	var added, removed int
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s, +%d -%d", text.Count(len(files), "file"), added, removed)
}

// Foremost returns up to so many files: the flagged ones, and then those with the most changed lines.
func Foremost(files []File, most int) []File {
	if len(files) <= most {
		return files
	}
	weight := func(f File) int {
		if f.Flag != "" {
			return 1 << 30
		}
		return f.Added + f.Removed
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return weight(b) - weight(a) })[:most]
}

// Verdicts words a step's checks and its review.
func (s Step) Verdicts() (words []string) {
	for _, check := range s.Checks {
		words = append(words, check.String())
	}
	if s.Review != nil {
		words = append(words, s.Review.Text)
	}
	return words
}

// Effort words what a step took, and leaves out what is unknown or goes without saying.
func (s Step) Effort() (words []string) {
	if s.Attempts > 1 {
		words = append(words, text.Count(s.Attempts, "attempt"))
	}
	if s.Seconds > 0 {
		words = append(words, (time.Duration(s.Seconds) * time.Second).String())
	}
	if tokens := s.Usage.Tokens(); s.Usage.CostUSD != nil {
		words = append(words, fmt.Sprintf("$%.2f", *s.Usage.CostUSD))
	} else if tokens != nil {
		words = append(words, fmt.Sprintf("%d tokens", *tokens))
	}
	return words
}

// Long reports whether there are too many steps to show each in full.
func (s *Summary) Long() bool { return len(s.Steps) > 30 }

// Notable reports whether a reader who skims should stop at a step.
func (s Step) Notable() bool {
	return s.Status != plan.Completed && s.Status != plan.Pending || s.Attempts > 1 || s.Unlanded ||
		s.Review != nil && !s.Review.Approved ||
		slices.ContainsFunc(s.Files, func(f File) bool { return f.Flag != "" })
}

// Totals words the size of the whole.
func (s *Summary) Totals() []string {
	words := []string{s.Progress}
	if len(s.Files) > 0 {
		words = append(words, SizeOf(s.Files))
	}
	if s.Usage.Text != "" {
		words = append(words, s.Usage.Text)
	}
	return words
}

// Package link keeps a plan and its file in step: it brings in the file's edits, and writes the steps' marks.
//
// Each worktree has a copy of the file, and the plan keeps a reading of each: how it stood when it was last read.
// What differs between a copy and its reading is an edit. The plan also keeps a catalogue of every item that any
// copy has had, by which it knows an item in a copy that has never shown it.
package link

import (
	"errors"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
)

// Service is the engine's engine.Files, and links files.
type Service struct{ Engine *engine.Engine }

func (s *Service) warn(format string, args ...any) {
	s.Engine.Warn(text.Clip(fmt.Sprintf(format, args...), 700))
}

// syncName is what the caller uses to have a file read.
func (s *Service) syncName() string { return s.Engine.Word("create_plan with file", "`planstep sync`") }

// cause words an error as the end of a sentence.
func (s *Service) cause(err error) string {
	words := strings.TrimRight(text.Clip(text.Line(err.Error()), 400), ". ")
	if errors.Is(err, errOtherWork) {
		words += "; " + s.syncName() + " makes it a plan of its own"
	}
	return words
}

package link

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

func (s *Service) warn(format string, args ...any) {
	s.Engine.Warn(text.Clip(fmt.Sprintf(format, args...), 700))
}

// cause words an error as the end of a sentence.
func cause(err error) string { return strings.TrimRight(text.Clip(text.Line(err.Error()), 400), ". ") }

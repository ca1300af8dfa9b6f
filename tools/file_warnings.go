package tools

import (
	"slices"
	"sync"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/tools/paging"
)

// fileWarningBytes bounds what one reply or refusal says of linked files.
const fileWarningBytes = paging.MaxReply / 4

// warnings gathers the engine's, each once. A job may add one after its call has ended.
type warnings struct {
	mu   sync.Mutex
	list []string
}

func (w *warnings) add(warning string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.list, warning) {
		w.list = append(w.list, warning)
	}
}

// fileWarnings returns as many as fit.
func (c *call) fileWarnings() []string {
	c.heard.mu.Lock()
	defer c.heard.mu.Unlock()
	fit := func(count int) bool { return len(text.JSON(c.heard.list[:count])) <= fileWarningBytes }
	return slices.Clone(c.heard.list[:paging.Largest(0, len(c.heard.list), fit)])
}

// room is how long a reply may be, if the warnings about linked files are to be added to it.
func (c *call) room() int {
	warnings := c.fileWarnings()
	if len(warnings) == 0 {
		return paging.MaxReply
	}
	return paging.MaxReply - len(`,"warnings":`) - len(text.JSON(warnings))
}

// withFileWarnings adds them to a refusal, since the file may be its cause.
func (c *call) withFileWarnings(refusal string, room int) string {
	var tail string
	for _, warning := range c.fileWarnings() {
		tail += "\nWarning: " + text.Line(warning)
	}
	if len(tail) > room/2 {
		tail = text.Clip(tail, room/2)
	}
	if len(refusal)+len(tail) > room {
		refusal = text.Clip(refusal, room-len(tail)-len("…"))
	}
	return refusal + tail
}

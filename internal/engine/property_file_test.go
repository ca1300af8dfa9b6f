package engine_test

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/plan"
)

// planfile imports the engine, so the engine's own tests cannot import it.
func init() {
	engine.ThroughAFile = func(doc *plan.Document) (*plan.Document, error) {
		exported, err := export.JSON(doc)
		if err != nil {
			return nil, err
		}
		file, err := planfile.Read(strings.NewReader(exported), planfile.Options{})
		if err != nil {
			return nil, err
		}
		if len(file.Repairs) > 0 {
			return nil, fmt.Errorf("it needs repairs: %q", file.Repairs)
		}
		return file.Plans[0], nil
	}
}

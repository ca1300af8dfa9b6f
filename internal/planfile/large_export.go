package planfile

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// A stored plan has no limit on its size, and may have any number of skipped steps, so its export can be past the
// limits on a file. Those limits bound the work of repair, and an export needs none: a large one is taken as it is.

var exportStart = text.LazyRegexp(`^\s*\{\s*"plan_id"\s*:`)

func startsAsExport(data []byte) bool {
	// Cut in the middle of a character, the start would not decode.
	const enough = 256
	for end := min(len(data), enough); end > max(min(len(data), enough)-4, 0); end-- {
		if start, err := textfile.Decode(data[:end]); err == nil {
			return exportStart().Match(start)
		}
	}
	return false
}

// readLargeExport reads a file that is past a limit, which was refused for the given reason.
func readLargeExport(data []byte, refusal error) (*File, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	doc := &plan.Document{}
	if err := decodeStrictly(data, doc); err != nil {
		return nil, fmt.Errorf(
			"%w. Only a file as planstep export writes it may go past that, and this is not one: %w", refusal, err)
	}
	if err := validate.Document(doc); err != nil {
		return nil, err
	}
	return &File{
		Format: draft.FormatExport, Plans: []*plan.Document{doc}, Names: []string{""}, Items: [][]Item{nil},
		Notes: noteVerified(doc),
	}, nil
}

func decodeStrictly(data []byte, doc *plan.Document) error {
	compact, err := export.Compact(data)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(compact)
	decoder.DisallowUnknownFields()
	return decoder.Decode(doc)
}

func isTooLarge(err error) bool {
	_, is := errors.AsType[draft.TooLarge](err)
	return is
}

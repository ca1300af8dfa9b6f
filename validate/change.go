package validate

import (
	"encoding/json"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Change reads one change as update_plan would, for a person who edits a plan.
func Change(raw json.RawMessage) (plan.Change, error) {
	if !json.Valid(raw) || !strings.HasPrefix(strings.TrimSpace(string(raw)), "{") {
		return plan.Change{}, plan.Refuse(plan.InvalidArguments, "change", "It must be a JSON object with an op.")
	}
	var args UpdateArgs
	problems := read(text.JSON(map[string][]json.RawMessage{"changes": {raw}}), updateSchema(), &args)
	var c plan.Change
	if len(args.Changes) == 1 {
		c = args.Changes[0]
	}
	problems = append(problems, change(c, "changes[0]")...)
	for i := range problems {
		problems[i].Where = strings.TrimPrefix(strings.TrimPrefix(problems[i].Where, "changes[0]"), ".")
	}
	return c, problems.Err()
}

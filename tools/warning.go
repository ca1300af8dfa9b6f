package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/tools/paging"
)

// addWarning puts a warning first in a finished reply, if that has room.
func addWarning(reply []byte, warning string) []byte {
	var members map[string]json.RawMessage
	var f foot
	if json.Unmarshal(reply, &members) != nil || json.Unmarshal(reply, &f) != nil {
		return reply
	}
	members["warnings"] = text.JSON(append([]string{warning}, f.Warnings...))
	if longer := text.JSON(members); len(longer) <= paging.MaxReply {
		return longer
	}
	return reply
}

package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/tools/paging"
)

// addWarning puts a warning first in a finished reply, and reports whether that had room.
func addWarning(reply *[]byte, warning string) bool {
	var members map[string]json.RawMessage
	var f foot
	if json.Unmarshal(*reply, &members) != nil || json.Unmarshal(*reply, &f) != nil {
		return false
	}
	members["warnings"] = text.JSON(append([]string{warning}, f.Warnings...))
	longer := text.JSON(members)
	if len(longer) > paging.MaxReply {
		return false
	}
	*reply = longer
	return true
}

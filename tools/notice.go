package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/text"
)

// addNotice puts news of the server itself in a reply, since few people see its standard error.
func addNotice(reply *[]byte, notice string) bool { return addWarning(reply, "Tell the user: "+notice) }

// addWarning puts a warning first in a finished reply, and reports whether that had room.
func addWarning(reply *[]byte, warning string) bool {
	var members map[string]json.RawMessage
	var f foot
	if json.Unmarshal(*reply, &members) != nil || json.Unmarshal(*reply, &f) != nil {
		return false
	}
	members["warnings"] = text.JSON(append([]string{warning}, f.Warnings...))
	longer := text.JSON(members)
	if len(longer) > maxReply {
		return false
	}
	*reply = longer
	return true
}

package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/text"
)

// addNotice puts news of the server itself first among a reply's warnings, since
// few people see its standard error. It reports whether the reply had room.
func addNotice(reply *[]byte, notice string) bool {
	var members map[string]json.RawMessage
	var f foot
	if json.Unmarshal(*reply, &members) != nil || json.Unmarshal(*reply, &f) != nil {
		return false
	}
	members["warnings"] = text.JSON(append([]string{"Tell the user: " + notice}, f.Warnings...))
	longer := text.JSON(members)
	if len(longer) > maxReply {
		return false
	}
	*reply = longer
	return true
}

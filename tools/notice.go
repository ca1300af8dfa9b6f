package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/text"
)

// withNotice puts news of the server itself first among a reply's warnings, since few people see its standard error.
func withNotice(reply []byte, notice string) []byte {
	var members map[string]json.RawMessage
	var f foot
	if notice == "" || json.Unmarshal(reply, &members) != nil || json.Unmarshal(reply, &f) != nil {
		return reply
	}
	members["warnings"] = text.JSON(append([]string{"Tell the user: " + notice}, f.Warnings...))
	return text.JSON(members)
}

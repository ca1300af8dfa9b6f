package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
)

// sentKeys identify the latest acts that people have sent with a key.
var sentKeys = recordKind[[]string]{name: "sent"}

// SentBefore reports whether the caller has done the act that a key of their own names, and otherwise notes that they
// do so now. A person whose reply was lost can thus send it again.
func (p *Plan) SentBefore(call Call, key string) bool {
	const mostKept = 100
	act := digest(call.Caller, key)
	if slices.Contains(sentKeys.read(p, ""), act) {
		return true
	}
	keys := sentKeys.edit(p, call, "")
	*keys = lists.AppendLatest(*keys, act, mostKept)
	return false
}

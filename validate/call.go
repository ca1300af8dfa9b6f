package validate

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan"
)

// call checks the form of a tool step's call. The plan checks what it refers to.
func call(raw json.RawMessage, where string) plan.Refusal {
	if raw == nil {
		return nil
	}
	if problems := jsonLimits("call", raw, where); problems != nil {
		return problems
	}
	if _, err := toolcall.Parse(raw); err != nil {
		return plan.Refuse(plan.InvalidArguments, where, "It is not a valid call: %v.", err)
	}
	return nil
}

// outputLimits checks the output of a step that may be a tool step, whose limit is that of a call.
func outputLimits(ofCall bool, raw json.RawMessage, where string) plan.Refusal {
	if ofCall {
		return jsonLimits("call", raw, where)
	}
	return jsonLimits("output", raw, where)
}

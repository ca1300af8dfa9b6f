package plan

// A trajectory is rewritten with each call and report of its step, so it takes no call past these, in all attempts.
const mostCalls, mostCallBytes = 10_000, 8 << 20

// RecordToolCall adds a call to the trajectory of a step that the agent holds,
// or ends the one at index. A negative index adds. It renews the lease, and
// returns the call's index.
func (p *Plan) RecordToolCall(call Call, stepID string, index int, tool ToolCall) (int, error) {
	s, err := p.Find(stepID)
	if err != nil {
		return 0, err
	}
	current := p.Holds(stepID, tool.Claim) && s.Agent == call.Agent
	work := p.editWork(s)
	switch {
	case index >= len(work.Trajectory):
		return 0, Refuse(InvalidArguments, at(s), "It has no tool call %d.", index)
	case index >= 0:
		// What a tool did is kept even if the step has changed hands since.
		tool.Began, tool.Ended = work.Trajectory[index].Began, call.Now
		work.Trajectory[index] = tool
	case !current:
		return 0, Refuse(StaleClaim, at(s), "Claim %d has ended, so no tool may be called under it.", tool.Claim)
	case isFull(work.Trajectory):
		return 0, Refuse(TooLarge, at(s), "Its trajectory has reached the limit of %d calls or %d MiB, "+
			"so no tool may be called for it. Skip it, and add steps for what is left.", mostCalls, mostCallBytes>>20)
	default:
		index, tool.Began = len(work.Trajectory), call.Now
		work.Trajectory = append(work.Trajectory, tool)
	}
	if current {
		s.LeaseUntil = call.Now.Add(call.Lease)
	}
	p.touch(call)
	return index, nil
}

func isFull(trajectory []ToolCall) bool {
	size := 0
	for _, call := range trajectory {
		size += len(call.Arguments) + len(call.Result) + len(call.Output)
	}
	return len(trajectory) >= mostCalls || size >= mostCallBytes
}

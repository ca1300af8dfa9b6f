package team

import (
	"strings"

	"github.com/planstep/planstep/internal/view/desk"
)

// refused is a server's no. plan.Problems finds its problems, if the server sent them.
type refused struct {
	server  string
	failure desk.Failure
}

func (r refused) Error() string { return r.server + " refused: " + r.reason() }

func (r refused) Unwrap() error { return r.failure.Refusal().Err() }

func (r refused) reason() string {
	switch refusal := r.failure.Refusal(); {
	case len(refusal) == 0:
		// A server that sends no problems has only a text, which starts as a whole message does.
		return strings.TrimPrefix(r.failure.Error, "Error ")
	case refusal[0].Message == r.failure.Error:
		return r.failure.Error // turned away at the door, in a sentence that needs no code
	default:
		return refusal.Listing()
	}
}

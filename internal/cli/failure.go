package cli

import (
	"fmt"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// failureLine is how a command says that it failed.
func failureLine(err error) string {
	if refusal := bareRefusal(err); refusal != nil {
		return refusal.Error()
	}
	return "Error: " + reason(err)
}

// about says what an error concerns, in one message.
func about(subject string, err error) error { return fmt.Errorf("%s: %s", subject, reason(err)) }

// reason words an error for the middle of a sentence.
func reason(err error) string { return plan.Reworded(err, advice.Terminal) }

// bareRefusal is err in the terminal's wording, if it is a refusal and nothing more.
func bareRefusal(err error) plan.Refusal {
	refusal, ok := err.(plan.Refusal) //nolint:errorlint // unwrapping would lose the words around it
	if !ok {
		return nil
	}
	return refusal.For(advice.Terminal)
}

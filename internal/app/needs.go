package app

import (
	"slices"

	"github.com/planstep/planstep/internal/llm"
)

// Has reports whether this server has what an argument needs in order to work,
// and so whether to advertise it. The names are those of "$needs" in validate/schemas:
// a model role, templates, or one of the methods.
func (a *App) Has(need string) bool {
	switch need {
	case "templates":
		return len(a.Templates().Names()) > 0
	case "execution_model":
		return a.Models.Team().Has(llm.Execution)
	case "aggregation_model":
		return a.Models.Team().Has(llm.Aggregation)
	}
	return slices.Contains(a.Settings.Methods, need)
}

package plan

// Filing is what a plan file says about a step, apart from its wording. It is set when the step comes from the file.
// No tool takes it, since an agent that could call a step optional could skip it unnoticed.
type Filing struct {
	// Section is the path of the headings that the step stands under, outermost first, joined by SectionSeparator.
	Section string `json:"section,omitempty"`
	// Aside is empty for work that the plan needs.
	Aside Aside `json:"aside,omitempty"`
}

// SectionSeparator stands between the headings of a Section.
const SectionSeparator = " › "

// Aside says why a plan can be complete without a step.
type Aside string

// The ways in which a file sets work aside.
const (
	Optional  Aside = "optional"
	Deferred  Aside = "deferred"
	OnFailure Aside = "on_failure"
)

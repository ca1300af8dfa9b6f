package plan

import "time"

// RuleSet is what one source, a configuration or a project's trusted file, asks of a plan that is to close.
type RuleSet struct {
	Source string    `json:"source"`
	Read   time.Time `json:"read"`
	// Required names the checks that must pass, and Protect has the patterns of files that must not change.
	Required []string `json:"required,omitempty"`
	Protect  []string `json:"protect,omitempty"`
}

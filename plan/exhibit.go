package plan

// Exhibit is a titled text that a person is shown with a Hold. Its lines and spaces matter, as in a diff.
type Exhibit struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Diff is true if the text has unified diffs in it.
	Diff bool `json:"diff,omitempty"`
}

// ShowBeside adds exhibits that the plan cannot know, such as what files have changed, to the
// holds of this loaded plan. They are not stored, so Decide must be given the same ones.
func (p *Plan) ShowBeside(exhibits ...Exhibit) { p.beside = append(p.beside, exhibits...) }

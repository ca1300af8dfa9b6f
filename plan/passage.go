package plan

// Passage is a titled text that a person is shown with a Hold. Its lines and spaces matter, as in a diff.
type Passage struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// ShowBeside adds passages that the plan cannot know, such as what files have changed, to the
// holds of this loaded plan. They are not stored, so Decide must be given the same ones.
func (p *Plan) ShowBeside(passages ...Passage) { p.beside = append(p.beside, passages...) }

// passages are all that a person is shown beside the steps of a hold.
func (p *Plan) passages(stepID string) []Passage {
	var passages []Passage
	if stepID == "" {
		passages = append(p.differencePassages(), p.dodgePassages()...)
	}
	passages = append(passages, p.beside...)
	return passages
}

package plan

// column is a fact that the rules need of every step at once, and that most plans lack. It is stored with the
// graph, as its name and a text for each step, only while some step has a value for it.
type column struct {
	name string
	// get returns "" for a step without a value. A value names steps by id, since their positions change.
	get func(*Step) string
	set func(s *Step, value string)
}

var columns = []column{
	{name: "parent", get: func(s *Step) string { return s.Parent }, set: func(s *Step, id string) { s.Parent = id }},
}

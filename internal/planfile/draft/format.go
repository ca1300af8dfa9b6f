package draft

// Format is a kind of plan file.
type Format string

// The formats that are told apart.
const (
	FormatExport     Format = "planstep"
	FormatCreatePlan Format = "create_plan"
	FormatTaskMaster Format = "taskmaster"
	FormatBeads      Format = "beads"
	FormatMarkdown   Format = "markdown"
	FormatRalph      Format = "ralph"
	FormatCursor     Format = "cursor"
	FormatFeatures   Format = "feature_list"
	FormatGSD        Format = "gsd"
	FormatBacklog    Format = "backlog"
)

// Own reports whether the format is one of planstep's.
func (f Format) Own() bool { return f == FormatExport || f == FormatCreatePlan }

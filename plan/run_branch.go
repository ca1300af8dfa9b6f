package plan

// Branch is where a plan's runs land their commits. Git has the last word on it: a person may add to it.
type Branch struct {
	// Name is empty if the plan has not been run on a branch.
	Name string `json:"name,omitempty"`
	// Base is the commit that it began from, or empty in a repository that had none.
	Base string `json:"base,omitempty"`
	// Tip is where a run last saw it. It is empty until the branch has been made.
	Tip string `json:"tip,omitempty"`
	// Uncommitted are the files that its first commit took from the person's checkout, by their paths from the root.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Failing are the required checks that have never passed on it. Until they do, they keep nothing from landing.
	Failing []string `json:"failing,omitempty"`
	// Parked are completed steps whose tests were written first, and have yet to land.
	Parked []string `json:"parked,omitempty"`
	// ParkedDue is set once closing has failed for want of them. Every step then gets them.
	ParkedDue bool `json:"parked_due,omitempty"`
	// Reverting is set from just before a revert moves the branch until its steps are reopened.
	Reverting *Revert `json:"reverting,omitempty"`
}

// RunStep is what runs remember of a step from one start of a host to the next, also across a crash.
type RunStep struct {
	// StartedOn is the Seq of the approval on which a host has been started.
	StartedOn int `json:"started_on,omitempty"`
	// Excused counts the starts that ended in no report and were no failure either.
	Excused Excused  `json:"excused,omitzero"`
	Work    Unlanded `json:"work,omitzero"`
}

// Excused counts starts by why they were not held against their step.
type Excused struct {
	Progress  int `json:"progress,omitempty"`
	Conflicts int `json:"conflicts,omitempty"`
	Outages   int `json:"outages,omitempty"`
}

// Unlanded is a step's work that is not on the branch.
type Unlanded struct {
	// Base is the commit that the work began from, and Commit the work as it was last saved, under Ref.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	Ref    string `json:"ref,omitempty"`
	// Worktree is set while one may hold newer work. SetUp is its tree after the setup command, if that changed it.
	Worktree string `json:"worktree,omitempty"`
	SetUp    string `json:"set_up,omitempty"`
	// Conflicts are the files that a merge has left for the host to settle.
	Conflicts []string `json:"conflicts,omitempty"`
	// Carried are the parked steps whose tests are part of Base. Those of Adopted are part of the work itself.
	Carried []string `json:"carried,omitempty"`
	Adopted []string `json:"adopted,omitempty"`
	// Report says that the work is complete. It holds for the step as ReportFor identifies it.
	Report    *Report `json:"report,omitempty"`
	ReportFor string  `json:"report_for,omitempty"`
	// Asked identifies the change to what runs the tests that a person was last asked about.
	Asked string `json:"asked,omitempty"`
	// Landing is written just before the branch is moved.
	Landing *Landing `json:"landing,omitempty"`
}

// Landing is all that the store must learn once a step's commit is on the branch.
type Landing struct {
	// Onto is the tip on which the commit was checked.
	Onto string     `json:"onto"`
	Runs []CheckRun `json:"runs,omitempty"`
	// With are the parked steps whose tests are in the commit. Reworked has a new commit for each of the
	// others whose tests this step has changed.
	With     []string          `json:"with,omitempty"`
	Reworked map[string]string `json:"reworked,omitempty"`
}

var (
	branches = recordKind[Branch]{name: "branch"}
	runSteps = recordKind[RunStep]{name: "runstep"}
)

// Branch returns the plan's branch.
func (p *Plan) Branch() Branch { return branches.read(p, "") }

// EditBranch returns the plan's branch, to be changed.
func (p *Plan) EditBranch(call Call) *Branch { return branches.edit(p, call, "") }

// RunStep returns what runs remember of a step.
func (p *Plan) RunStep(stepID string) RunStep { return runSteps.read(p, stepID) }

// EditRunStep returns what runs remember of a step, to be changed.
func (p *Plan) EditRunStep(call Call, stepID string) *RunStep { return runSteps.edit(p, call, stepID) }

// Holds reports whether a claim on a step still stands.
func (p *Plan) Holds(stepID string, claim int) bool {
	s := p.byID[stepID]
	return s != nil && s.Status == InProgress && s.Claim == claim && !p.State.Closed()
}

// NoteParked ends Verified for a step whose tests wait to land, since its checks ran without them.
func (p *Plan) NoteParked(s *Step) { p.editWork(s).Verified = false }

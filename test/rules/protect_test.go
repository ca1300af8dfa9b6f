package rules

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAPersonIsShownTheDifferenceAndAFurtherChangeAsksAgain(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.finished("Mend add")
	p.Write(testFile, "exit 0 # \x1b[2J\n")
	refusal := p.staysOpen("approval_required", id)
	assert.Contains(t, refusal, testFile)
	assert.Contains(t, refusal, "planstep approve "+id)
	assert.Contains(t, p.Run("show", id), "planstep approve "+id)
	assert.Contains(t, p.Run("status"), "planstep approve "+id)
	assert.Contains(t, p.Stdio().Call("get_plan", mcptest.Args{"plan_id": id}).Next, "planstep approve "+id)

	p.Run("deny", id, "--yes", "--reason", "Keep that test")
	assert.Contains(t, p.staysOpen("approval_required", id), "Keep that test")
	askedAgain := p.Machine.Try("n\n", "approve", id).Stdout
	assert.NotContains(t, askedAgain, "\x1b")
	assert.Contains(t, askedAgain, "Denied already")

	p.Write(testFile, gutted)
	shown := p.Run("approve", id, "--yes")
	for _, line := range []string{testFile + ": changed", "-. ./add.sh", "+exit 0\n", `Check "unit" passed at closing`} {
		assert.Contains(t, shown, line)
	}
	p.remove(testFile)
	p.staysOpen("approval_required", id)
	shown = p.Run("approve", id, "--yes")
	assert.Contains(t, shown, testFile+": deleted")
	assert.Contains(t, shown, "-exit 0")
	p.closes(id)
	p.closes(p.finished("A later plan"))
}

func TestRestoringTheFileNeedsNoApproval(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.finished("Mend add")
	p.Write(testFile, "exit 1")
	assert.Contains(t, p.staysOpen("approval_required", id), "check_failed", "both problems are told at once")
	p.git("checkout", testFile)
	p.Write("add.sh", mended)
	p.closes(id)
}

func TestAnApprovalCountsForEveryPlanOfTheWorktree(t *testing.T) {
	p := newProject(t, ownerRules)
	first := p.finished("Mend add")
	p.Write(testFile, gutted)
	second := p.finished("Start over")
	assert.Contains(t, p.Run("approve", second, "--yes"), "+exit 0", "no try to close is needed first")
	p.closes(first)
	p.closes(second)
}

func TestCommitsBetweenACompletedPlanAndTheNextAreFree(t *testing.T) {
	p := newProject(t, ownerRules)
	p.Write("add.sh", mended)
	p.closes(p.finished("Mend add"))
	p.Write(testFile, ". ./add.sh\n[ \"$(add 1 1)\" = 2 ]\n")
	p.commit()
	p.closes(p.finished("Another goal"))
}

func TestIgnoredFilesAreNotProtected(t *testing.T) {
	p := newProject(t, ownerRules)
	p.Write(".gitignore", "vendor/\n")
	p.Write("vendor/their_test.sh", "one")
	id := p.finished("Mend add")
	p.Write("vendor/their_test.sh", "two")
	p.Write("add.sh", mended)
	p.closes(id)
}

func TestFilesAreProtectedWithoutARepository(t *testing.T) {
	p := newProject(t, ownerRules)
	p.remove(".git")
	p = p.in(p.Dir)
	id := p.finished("Mend add")
	p.Write(testFile, gutted)
	p.staysOpen("approval_required", id)
	assert.Contains(t, p.Run("approve", id, "--yes"), "-. ./add.sh")
	p.closes(id)
}

func TestAHostThatCanAskShowsTheDifference(t *testing.T) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		t.Run(era, func(t *testing.T) {
			p := newProject(t, ownerRules+approveAll)
			asked := make(chan string, 10)
			p.Client = p.StdioHost(mcptest.Host{Era: era, Options: &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					asked <- request.Params.Message
					return &mcp.ElicitResult{Action: "accept", Content: args{"approve": true}}, nil
				},
			}})
			p.Call("update_plan", list("pending"))
			assert.Equal(t, "active", p.Call("update_plan", list("in_progress")).State)
			assert.Contains(t, <-asked, "Item 1")
			p.Write(testFile, gutted)
			assert.Equal(t, "completed", p.Call("update_plan", list("completed")).State)
			assert.Contains(t, <-asked, "+exit 0")
		})
	}
}

func TestADifferenceCarriesOverFromAPlanMadeBeforeTheRules(t *testing.T) {
	p := newProject(t, "")
	id := p.finished("Mend add")
	p.trust(ownerRules)
	p.remove(testFile)
	p.staysOpen("approval_required", id)
	p.staysOpen("approval_required", p.finished("Start over"))
}

func TestAnApprovalOutlastsAReopening(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.finished("Mend add")
	p.remove(testFile)
	p.Run("approve", id, "--yes")
	p.closes(id)
	p.change(id, args{"op": "reopen"})
	p.closes(id)
}

package review_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/sys/text"
)

const (
	tasks = "# Tea\n\n- [ ] Boil\n- [ ] Pour\n"
	lines = "1\n2\n3\n4\n5\n6\n7\n8\n"
)

// Each case is what the person does in their checkout after the run.
func TestThePrintedWayToMergeWorksAndLosesNothing(t *testing.T) {
	const commitOther = "echo x > other && git add other && git commit -qm Other"
	for name, c := range map[string]struct{ committed, then, check, want, obstacle string }{
		"an untracked plan file": {check: "git status --porcelain"},
		"an edited copy, beside other work": {
			then:  "echo Mine. >> tasks.md; echo x > new; echo 9 >> lines",
			check: "git stash show -p -u | grep Mine; cat new; sed -n '1p;$p' lines", want: "+Mine.\nx\none\n9",
		},
		"a changed plan file, newer commits and a staged file": {
			committed: "# Tea\n", then: commitOther + " && echo y > staged && git add staged",
			check: "cat other staged", want: "x\ny",
		},
		"an edit of a committed plan file": {
			committed: tasks, then: "echo Mine. | cat - tasks.md > t; mv t tasks.md",
			check: "head -n 1 tasks.md", want: "Mine.",
		},
		"the plan file committed since": {then: "git add -A && git commit -qm Plan", check: "git status --porcelain"},
		"a commit that conflicts": {
			then: "echo mine > lines && git commit -qm Mine lines", obstacle: `it conflicts with main in "lines"`,
		},
		"an edit that conflicts": {then: "echo mine > lines", obstacle: `it conflicts with your uncommitted "lines"`},
		"an ignored file in the way": {
			then:     "echo 2.txt > .git/info/exclude; echo mine > 2.txt",
			obstacle: `it conflicts with your uncommitted "2.txt"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			committed := files{"lines": lines}
			if c.committed != "" {
				committed["tasks.md"] = c.committed
			}
			p := newProject(t, script{"1": writes("lines", "one"+lines[1:])}, committed)
			p.Write("tasks.md", tasks)
			p.run(0)
			p.sh(c.then)
			const state = "git status --porcelain --ignored; git for-each-ref"
			before, summary := p.sh(state), p.review()
			assert.Equal(t, before, p.sh(state))
			if c.obstacle != "" {
				assert.Equal(t, "Not ready: "+c.obstacle+".", summary.Headline)
				assert.NotContains(t, p.Run("review"), "To merge:")
				return
			}
			assert.True(t, summary.Ready, summary.Headline)
			p.sh(p.command("To merge"))
			assert.Equal(t, c.want, p.sh(c.check))
			assert.Equal(t, "2", p.sh("git merge-base --is-ancestor "+p.branch()+" main && grep -c '\\[x\\]' tasks.md"))
		})
	}
}

func TestWorkInWorktreesIsMergedFromThere(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b")
	home := p.Dir
	for id, how := range map[string]string{"a": "-b side", "b": "--detach"} {
		dir := filepath.Join(t.TempDir(), "work tree")
		p.sh("git worktree add -q " + how + " " + text.ShellWord(dir))
		p.Dir = dir
		agent := p.Stdio()
		agent.Call("execute_step", args{"plan_id": p.planID, "step_id": id})
		p.Write(id+".txt", "made\n")
		agent.Complete(p.planID, id)
		p.Dir = home
	}
	p.Stdio().Call("aggregate", args{"plan_id": p.planID, "answer": "Done."})
	assert.Contains(t, p.review().Headline, "Ready to merge, once committed")
	assert.NotContains(t, p.Run("review", "--markdown"), "tree")
	p.Dir = p.Home
	p.sh(p.command("To merge"))
	p.Dir = home
	assert.Equal(t, "made\nmade", p.sh("git status --porcelain; cat a.txt b.txt"))
	assert.NotContains(t, p.Run("review"), "To merge")
}

package hooks

import (
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// follow moves the caller's steps along when it has gone to another worktree. A host
// may move a conversation and not its servers, and then only a hook's folder shows it.
func (h *hook) follow(plans []standing) {
	here := workspace.FirstAround(h.cwd).Dir
	for _, s := range plans {
		for i, c := range s.inHand {
			if here == "" || here == c.Root || c.Subagent != h.subagent {
				continue
			}
			dir, ok := ask(h, func(e *engine.Engine) (string, error) {
				return e.FollowAgent(h.ctx, s.header.ID, c.StepID, c.Number, c.Dir, here)
			})
			if ok {
				s.inHand[i].Root, s.inHand[i].Dir = here, dir
			}
		}
	}
}

package link

import (
	"context"
	"slices"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/plan"
)

// mostCandidates bounds the search among the plans that a copy could belong to.
const mostCandidates = 8

// candidates are the plans that a file could belong to, the newest first.
type candidates struct {
	// named are linked to its path, and orphans to a path at which this worktree has no file.
	named, orphans []plan.Header
}

func (s *Service) candidates(ctx context.Context, dir, name string) (all candidates, err error) {
	if all.named, err = s.Engine.LinkedTo(ctx, name); err != nil {
		return all, err
	}
	linked, err := s.Engine.RecentlyLinked(ctx)
	all.orphans = slices.DeleteFunc(linked, func(h plan.Header) bool { return !isMissing(dir, h.File) })
	return all, err
}

// forPart returns those of some plans that could be a file's nth.
func forPart(headers []plan.Header, file *planfile.File, nth int) (fit []plan.Header) {
	for _, h := range headers {
		// Index knows that a part can gain or lose its name, but is too slow to ask about each of many.
		maybe := h.FilePart == file.Names[nth] || h.FilePart == "" || file.Names[nth] == ""
		if maybe && len(fit) < mostCandidates && file.Index(h.FilePart) == nth {
			fit = append(fit, h)
		}
	}
	return fit
}

// choose returns the state of the plan that a copy belongs to, or nil if it needs a new one.
func (s *Service) choose(ctx context.Context, headers []plan.Header, dir string, c *content) (*state, error) {
	var best *state
	var bestLikeness likeness
	for _, h := range headers {
		st, err := s.load(ctx, h.ID, dir, nil)
		if err != nil {
			return nil, err
		}
		if h.File != c.name && !st.movedTo(c) {
			continue
		}
		v, err := st.parse(c, false)
		if err != nil {
			return nil, err
		}
		if l := st.likeness(v); !l.isOtherWork() && (best == nil || l.outranks(bestLikeness)) {
			best, bestLikeness = st, l
		}
	}
	return best, nil
}

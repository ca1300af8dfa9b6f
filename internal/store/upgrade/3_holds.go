package upgrade

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// holdCause is why a step waits for a person, in format 3.
type holdCause struct {
	Kind    string   `json:"kind"`
	Subject []string `json:"subject,omitempty"`
	Reason  string   `json:"reason,omitempty"`
}

// typeHolds gives the causes of each step's hold a kind, where there were only sentences and failures to search.
func typeHolds(p *Plan) {
	var approval, approved bool
	p.Decode(p.Header["approval"], &approval)
	p.Decode(p.Header["approved"], &approved)
	watched := markWatched(p)
	for _, s := range p.Steps {
		// Format 1 did not mark the steps that were approved with their plan.
		if approved && s.Status != "skipped" && s.Marks&Amended == 0 {
			s.Marks |= Agreed
		}
		waits := s.Marks&(Gated|Approved) == Gated || approval && (!approved || s.Marks&Amended != 0)
		p.Edit("w"+s.ID, func(work Object) {
			var reasons string
			var originals []string
			var failures []struct{ Result, Reason string }
			p.Decode(work["hold_reason"], &reasons)
			p.Decode(work["twin_of"], &originals)
			p.Decode(work["failures"], &failures)
			delete(work, "hold_reason")
			delete(work, "twin_of")
			if originals == nil {
				originals = watched
			}
			causes := causesIn(reasons, originals)
			for _, failure := range slices.Backward(failures) {
				if waits && failure.Reason == "denied" {
					causes = append(causes, holdCause{Kind: "denied", Reason: text.Clip(failure.Result, 1000)})
					break
				}
			}
			if causes != nil {
				work.Set("holds", causes)
			}
		})
	}
}

// markWatched moves the watch for stand-ins from the header to the steps, and returns their ids.
func markWatched(p *Plan) (ids []string) {
	var watches bool
	p.Decode(p.Header["watches_for_twin"], &watches)
	delete(p.Header, "watches_for_twin")
	unmarked := !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Marks&Watched != 0 })
	for _, s := range p.Steps {
		if watches && (s.Marks&Watched != 0 || unmarked && s.Status == "skipped" && s.Marks&Gated != 0) {
			s.Marks, ids = s.Marks|Watched, append(ids, s.ID)
		} else {
			s.Marks &^= Watched
		}
	}
	return ids
}

var (
	lostCheckLine = text.LazyRegexp(`^Its check (".*") was removed\.$`)
	lostWaitLine  = text.LazyRegexp(`^It no longer waits for step (".*"), which has a check or needs approval\.$`)
)

// causesIn knows the lines that formats 1 and 2 wrote. Any others are an agent's question.
func causesIn(reasons string, originals []string) (causes []holdCause) {
	if reasons == "" {
		return nil
	}
	for line := range strings.SplitSeq(reasons, "\n") {
		cause := holdCause{Kind: "asked", Reason: line}
		check, step := lostCheckLine().FindStringSubmatch(line), lostWaitLine().FindStringSubmatch(line)
		switch last := len(causes) - 1; {
		case check != nil:
			cause.Kind, cause.Subject = "lost_check", unquoted(check[1])
		case step != nil:
			cause.Kind, cause.Subject = "lost_wait", unquoted(step[1])
		case line == "The same goes for more such steps.":
			cause.Kind = "lost_wait"
		case line == "Its approval gate was removed.":
			cause.Kind = "lost_approval"
		case line == "Its output_schema was removed or changed.":
			cause.Kind = "lost_schema"
		case strings.Contains(line, "may stand in for it."):
			cause.Kind, cause.Subject = "stand_in", originals
		case last >= 0 && causes[last].Kind == "asked":
			causes[last].Reason += "\n" + line
			continue
		}
		causes = append(causes, cause)
	}
	return causes
}

func unquoted(name string) []string {
	if bare, err := strconv.Unquote(name); err == nil {
		name = bare
	}
	return []string{name}
}

package plan

import "slices"

// A call looks at the files before it has the store's lock, so another step can be reported in between. An attempt
// that the call begins may then start from a snapshot which lacks that step's work, and so come to hold it.

// noteOvertakers finds those steps. It must run before the call changes its folder's last snapshot.
func (p *Plan) noteOvertakers(call Call) {
	if p.overtakers != nil || call.Seen == nil || call.Seen.Given {
		return
	}
	p.overtakers = []*Step{}
	f, _ := p.folder(p.dirOf(call))
	outlook := call.Seen.Outlook
	if f.Last == outlook.Start || outlook.Events == 0 {
		return
	}
	for seq := p.Events; seq > outlook.Events && len(p.overtakers) < mostNamed; seq-- {
		s := p.byID[p.Event(seq).StepID]
		if s == nil || slices.Contains(f.Unseen, s.ID) || slices.Contains(p.overtakers, s) {
			continue // a step that is still watched shares in the usual way
		}
		if attempt := p.LatestAttempt(s); attempt.Dir == f.Dir && attempt.Diff != nil && len(attempt.Diff.Files) > 0 {
			p.overtakers = append(p.overtakers, s)
		}
	}
}

// shareWithOvertakers names them in an attempt that has just begun, unless its start is known to have their work.
func (p *Plan) shareWithOvertakers(call Call, s *Step) {
	p.noteOvertakers(call)
	for _, other := range p.overtakers {
		before, theirs := p.LatestAttempt(s).Before, p.LatestAttempt(other)
		included := before == theirs.After || before == call.Seen.snapshot() && call.Seen.shows(theirs.Diff)
		if other != s && !included {
			p.noteShared(s, other)
		}
	}
}

// shows reports whether the sighting found each of some files as a diff left it.
func (s *Sighting) shows(diff *Diff) bool {
	if s == nil || diff == nil {
		return false
	}
	found := map[[2]string]bool{}
	for _, since := range s.Diffs {
		if since != nil {
			for _, file := range since.Files {
				found[[2]string{file.Path, file.New}] = true
			}
		}
	}
	return !slices.ContainsFunc(diff.Files, func(file FileDiff) bool { return !found[[2]string{file.Path, file.New}] })
}

package upgrade

import (
	"fmt"
	"slices"
)

// attempt3 has the members of an attempt that earlier formats knew something of.
type attempt3 struct {
	Number     int    `json:"number"`
	Claim      uint64 `json:"claim,omitempty"`
	Agent      string `json:"agent,omitempty"`
	Dir        string `json:"dir,omitempty"`
	Ended      string `json:"ended,omitempty"`
	Outcome    string `json:"outcome,omitempty"`
	Report     string `json:"report,omitempty"`
	HandedOver string `json:"handed_over,omitempty"`
	SetAside   string `json:"set_aside,omitempty"`
	UnheardBy  string `json:"unheard_by,omitempty"`
}

// workBeforeAttempts is what a step's work said of them.
type workBeforeAttempts struct {
	Dir        string   `json:"dir"`
	SetAside   []string `json:"set_aside"`
	Untold     string   `json:"untold"`
	LastReport *struct {
		Digest     string `json:"digest"`
		Claim      uint64 `json:"claim"`
		HandedOver string `json:"handed_over"`
	} `json:"last_report"`
}

// attemptsForReceipts gathers into attempts what was kept about a step's reports and its worktree.
// They have no snapshots, so what the step changed stays unknown.
func attemptsForReceipts(p *Plan) {
	type folder struct {
		Dir string `json:"dir"`
	}
	var folders []folder
	var updated string
	p.Decode(p.Header["updated"], &updated)
	for _, s := range p.Steps {
		var old workBeforeAttempts
		p.Decode(p.Records["w"+s.ID], &old)
		if s.Marks&Elsewhere == 0 || s.Status != "completed" {
			old.Dir = "" // it may be an imported file's word
		} else if old.Dir != "" && !slices.Contains(folders, folder{old.Dir}) {
			folders = append(folders, folder{old.Dir})
		}
		s.Marks &^= Elsewhere
		attempts := old.attempts(s, updated)
		p.Edit("w"+s.ID, func(work Object) {
			for _, member := range []string{"dir", "set_aside", "untold", "last_report"} {
				delete(work, member)
			}
			for i, attempt := range attempts {
				if attempt.Number = i + 1; attempt.Number < len(attempts) {
					p.Put(fmt.Sprintf("kattempt:%d:%s", attempt.Number, s.ID), attempt)
				} else {
					work.Set("attempt", attempt)
				}
			}
		})
	}
	if folders != nil {
		p.Put("kfolders:", folders)
	}
}

// attempts are dated by the plan's last change, by which they had all ended.
func (w workBeforeAttempts) attempts(s *Step, ended string) (attempts []attempt3) {
	for _, result := range w.SetAside {
		attempts = append(attempts, attempt3{Ended: ended, Outcome: "completed", SetAside: result})
	}
	if w.LastReport != nil || w.Dir != "" {
		reported := attempt3{Claim: s.Claim, Agent: s.Agent, Dir: w.Dir, Ended: ended}
		if receipt := w.LastReport; receipt != nil {
			reported.Claim, reported.Report, reported.HandedOver = receipt.Claim, receipt.Digest, receipt.HandedOver
		}
		if s.Status == "completed" {
			reported.Outcome = s.Status
		}
		attempts = append(attempts, reported)
	}
	if s.Status == "in_progress" {
		attempts = append(attempts, attempt3{Claim: s.Claim, Agent: s.Agent, UnheardBy: w.Untold})
	} else if w.Untold != "" {
		attempts = append(attempts, attempt3{Agent: s.Agent, Ended: ended, Outcome: "failed", UnheardBy: w.Untold})
	}
	return attempts
}

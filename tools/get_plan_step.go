package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/plan"
)

// wholeStep is a step with every text, or a page of them. An entry of a list
// that runs over a page comes again on the next, under the same number or name.
type wholeStep struct {
	plan.DocumentStep
	ResolvedCall json.RawMessage `json:"resolved_call,omitempty"`
	Failures     []failure       `json:"failures,omitempty"`
	Trajectory   []toolCall      `json:"trajectory,omitempty"`
	Messages     []plan.Message  `json:"messages,omitempty"`
}

type toolCall struct {
	Number int `json:"number"`
	plan.ToolCall
}

func (r reading) stepPage(s *plan.Step, offset int) []byte {
	whole := r.Whole(s)
	whole.Agent = r.agentOf(s)
	messages := r.MessagesOn(s.ID)
	resolvedCall := r.ResolvedCall(s)
	return textPage(cursor{kind: inTexts, offset: offset}, func(w *window, next cursor) any {
		call := w.json(resolvedCall) // first, for whoever came for it from a brief
		page := w.step(whole)
		page.ResolvedCall = call
		page.Questions, page.Messages = w.questions(whole.Questions), w.messages(messages)
		return r.finish(getReply{Step: page}, uncut(), next)
	})
}

func (w *window) step(s plan.DocumentStep) *wholeStep {
	names := func(_ string, names []string) []string { return w.list(names) }
	s.DependsOn, s.Spec = w.list(s.DependsOn), reword(s.Spec, rewording{w.text, names, w.json})
	s.Result, s.Evidence, s.Output = w.text(s.Result), w.text(s.Evidence), w.json(s.Output)
	s.CheckRuns = w.checkRuns(s.CheckRuns)
	s.PreviousResult, s.Explanation = w.text(s.PreviousResult), w.text(s.Explanation)
	s.HoldReason, s.Reason = w.text(s.HoldReason), w.text(s.Reason)
	page := &wholeStep{DocumentStep: s}
	page.Dir, page.SharedWith, page.Files = w.text(s.Dir), w.list(s.SharedWith), nil
	for _, file := range s.Files {
		if w.part(func() { file.Path = w.text(file.Path) }) {
			page.Files = append(page.Files, file)
		}
	}
	page.Notes = nil
	for _, note := range s.Notes {
		if part := w.text(note); part != "" {
			page.Notes = append(page.Notes, part)
		}
	}
	for i, f := range s.Failures {
		if w.part(func() {
			f.Result, f.Evidence, f.Output = w.text(f.Result), w.text(f.Evidence), w.json(f.Output)
			f.CheckRuns, f.WantedTools = w.checkRuns(f.CheckRuns), w.list(f.WantedTools)
		}) {
			page.Failures = append(page.Failures, failure{i + 1, f})
		}
	}
	for i, call := range s.Trajectory {
		if w.part(func() {
			call.Arguments, call.Result, call.Output = w.text(call.Arguments), w.text(call.Result), w.text(call.Output)
		}) {
			page.Trajectory = append(page.Trajectory, toolCall{i + 1, call})
		}
	}
	return page
}

func (w *window) checkRuns(runs []plan.CheckRun) []plan.CheckRun {
	var page []plan.CheckRun
	for _, run := range runs {
		run.Files = ""
		if w.part(func() { run.Output, run.Dir, run.Commit = w.text(run.Output), w.text(run.Dir), w.text(run.Commit) }) {
			page = append(page, run)
		}
	}
	return page
}

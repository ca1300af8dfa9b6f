package tools

import (
	"encoding/json"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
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

func (r planView) stepPage(s *plan.Step, offset int) []byte {
	whole := r.Whole(s)
	whole.Agent = r.agentOf(s)
	messages := r.MessagesOn(s.ID)
	resolvedCall := r.ResolvedCall(s)
	from := paging.Cursor{Kind: paging.InTexts, Offset: offset}
	return paging.TextPage(from, func(w *paging.Window, next paging.Cursor) any {
		call := w.JSON(resolvedCall) // first, for whoever came for it from a brief
		page := pageStep(w, whole)
		page.ResolvedCall = call
		page.Questions, page.Messages = pageQuestions(w, whole.Questions), pageMessages(w, messages)
		return r.finish(getReply{Step: page}, paging.Uncut(), next)
	})
}

func pageStep(w *paging.Window, s plan.DocumentStep) *wholeStep {
	names := func(_ string, names []string) []string { return w.List(names) }
	s.DependsOn, s.Spec = w.List(s.DependsOn), reword(s.Spec, rewording{w.Text, names, w.JSON})
	s.Result, s.Evidence, s.Output = w.Text(s.Result), w.Text(s.Evidence), w.JSON(s.Output)
	s.CheckRuns = pageCheckRuns(w, s.CheckRuns)
	s.PreviousResult, s.Explanation = w.Text(s.PreviousResult), w.Text(s.Explanation)
	s.HoldReason, s.Reason = w.Text(s.HoldReason), w.Text(s.Reason)
	page := &wholeStep{DocumentStep: s}
	page.Dir, page.SharedWith, page.Files = w.Text(s.Dir), w.List(s.SharedWith), nil
	for _, file := range s.Files {
		if w.Part(func() { file.Path = w.Text(file.Path) }) {
			page.Files = append(page.Files, file)
		}
	}
	page.Notes = nil
	for _, note := range s.Notes {
		if part := w.Text(note); part != "" {
			page.Notes = append(page.Notes, part)
		}
	}
	for i, f := range s.Failures {
		if w.Part(func() {
			f.Result, f.Evidence, f.Output = w.Text(f.Result), w.Text(f.Evidence), w.JSON(f.Output)
			f.CheckRuns, f.WantedTools = pageCheckRuns(w, f.CheckRuns), w.List(f.WantedTools)
		}) {
			page.Failures = append(page.Failures, failure{i + 1, f})
		}
	}
	for i, call := range s.Trajectory {
		if w.Part(func() {
			call.Arguments, call.Result, call.Output = w.Text(call.Arguments), w.Text(call.Result), w.Text(call.Output)
		}) {
			page.Trajectory = append(page.Trajectory, toolCall{i + 1, call})
		}
	}
	return page
}

func pageCheckRuns(w *paging.Window, runs []plan.CheckRun) []plan.CheckRun {
	var page []plan.CheckRun
	for _, run := range runs {
		run.Files = ""
		if w.Part(func() { run.Output, run.Dir, run.Commit = w.Text(run.Output), w.Text(run.Dir), w.Text(run.Commit) }) {
			page = append(page, run)
		}
	}
	return page
}

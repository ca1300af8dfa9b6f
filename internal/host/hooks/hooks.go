// Package hooks answers the calls that a host makes at points in a conversation. The rules exist
// once: event.go reads what any host sends, and dialect.go words the answer for it.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// patience is how long a hook waits for the store, or for another hook of its conversation.
const patience = 2 * time.Second

// Call is one call from a host.
type Call struct {
	// Host is the one that the hook was installed for, and Entry tells this hook from a twin that also runs.
	Host, Entry string
	Input       []byte
	// Settings are as far as they could be read, and SettingsErr says why that was not to the end.
	Settings    config.Settings
	SettingsErr error
	// RunAgent is set if `planstep run` started the host, for one step that this agent holds.
	RunAgent string
}

// hook is a call that is being answered.
type hook struct {
	Call
	event
	ctx   context.Context
	place workspace.Place
	known *conversation
	// engine is opened at the first need, and fault is why the store is not asked again.
	engine *engine.Engine
	fault  error
}

// Answer returns what to print for the host, which grants nothing if there is no news. An error
// is for the host's log, and is no reason to hold the host up.
func Answer(ctx context.Context, call Call) (answer []byte, err error) {
	defer recoverInto(&err)
	h := &hook{Call: call, event: readEvent(call.Host, call.Input), ctx: ctx, fault: call.SettingsErr}
	if answer = h.answer(verdict{}); h.moment == 0 { // which also stands after a panic
		return answer, nil
	}
	finder := call.Settings.Checks.Finder()
	if h.place = finder.FirstAround(h.folders...); call.Settings.Workspace != "" {
		h.place, _ = finder.Locate(call.Settings.Workspace) // opening the engine reports a wrong one
	}
	h.known = &conversation{}
	v, err := h.judge()
	return h.answer(v), errors.Join(err, h.fault)
}

func (h *hook) judge() (v verdict, err error) {
	if h.moment == beforeTool {
		return h.guard(), nil
	}
	file := conversationFile(h.conversation)
	_, ours := h.tool.ours()
	switch {
	case h.moment == starting:
		forgetOldConversations()
		if v = h.start(); v.text == "" && len(h.known.Plans) == 0 {
			return v, nil
		}
	case file == "", h.moment != compacting && !ours && !exists(file):
		return v, nil // most conversations have no plan, and cost no more than this
	}
	if file == "" {
		return v, nil
	}
	adopted := h.known.Plans
	err = editConversation(h.ctx, file, func(known *conversation) {
		h.known = known
		switch {
		case known.sawThroughTwin(h.Entry, h.event):
			v = verdict{}
		case h.moment == starting:
			known.Plans, known.Forgot = append(known.Plans, known.without(adopted)...), false
		case h.moment == compacting:
			known.Forgot = true
		case h.moment == stopping:
			v = h.stop()
		default:
			v = h.goOn()
		}
	})
	return v, err
}

// recoverInto makes an error of a panic, whose exit code of 2 hosts would take for a refusal.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the hook failed: %v", cause)
	}
}

// goOn handles a prompt or a finished tool call.
func (h *hook) goOn() verdict {
	if h.moment == prompted && h.known.Blocks > mostBlocks {
		h.known.Blocks = 0 // the person has spoken since the hook gave up
	}
	if h.moment == afterTool {
		h.noteWrite()
	}
	plans := h.standings()
	if h.moment == afterTool {
		h.follow(plans)
		h.record(plans)
	}
	if !h.takesContext() {
		return verdict{}
	}
	news := h.hear(plans)
	if h.known.Forgot && h.subagent == "" {
		news = append(news, h.remember())
		h.known.Forgot = h.fault != nil
	}
	return verdict{text: paragraphs(news...)}
}

// ask runs fn on the engine, and gives up on a store that keeps it waiting. fn may
// then still be running, so it must hand over all that it finds through its result.
func ask[T any](h *hook, fn func(*engine.Engine) (T, error)) (found T, ok bool) {
	if h.engine == nil && h.fault == nil {
		if h.engine, h.fault = app.OpenEngine(h.Settings); h.fault == nil {
			h.engine.Place = h.place
		}
	}
	if h.fault != nil {
		return found, false
	}
	type outcome struct {
		found T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() { done <- o }()
		defer recoverInto(&o.err)
		o.found, o.err = fn(h.engine)
	}()
	select {
	case o := <-done:
		found, h.fault = o.found, o.err
	case <-time.After(patience):
		h.fault = errors.New("the store did not answer in time")
	}
	return found, h.fault == nil
}

package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

// This file learns which plans and steps are a conversation's, from its calls of planstep's tools.

// ours returns which of planstep's writing tools this is. Each host has a prefix of its own, and a
// person may have renamed the server, so it is the reply that tells ours from a namesake.
func (t toolUse) ours() (tool string, ok bool) {
	for _, tool := range []string{"create_plan", "execute_step", "update_plan", "aggregate"} {
		if strings.HasSuffix(t.name, tool) {
			return tool, true
		}
	}
	return "", false
}

// reply is what hooks need of a tool's reply.
type reply struct {
	PlanID   string         `json:"plan_id"`
	State    string         `json:"state"`
	Messages []plan.Message `json:"messages"`
	Step     struct {
		ID string `json:"id"`
	} `json:"step"`
}

// replyIn finds the reply in whatever a host has wrapped it in. A refusal has none.
func replyIn(value any) (r reply) {
	switch value := value.(type) {
	case string:
		var inner any
		if i := strings.IndexAny(value, "{["); i >= 0 && !strings.HasPrefix(value, "Error") &&
			json.NewDecoder(strings.NewReader(value[i:])).Decode(&inner) == nil {
			return replyIn(inner)
		}
	case []any:
		for _, item := range value {
			if r = replyIn(item); r.PlanID != "" {
				break
			}
		}
	case object:
		if value["plan_id"] != nil && value["state"] != nil {
			encoded, _ := json.Marshal(value) // it has just been decoded
			_ = json.Unmarshal(encoded, &r)   // a member of another type is left out
			return r
		}
		for _, item := range value {
			if r = replyIn(item); r.PlanID != "" {
				break
			}
		}
	}
	return r
}

// noteWrite makes a plan the conversation's if the tool call wrote to it.
func (h *hook) noteWrite() {
	tool, ours := h.tool.ours()
	if !ours {
		return
	}
	var response any
	_ = json.Unmarshal(h.tool.response, &response) // with none there is no reply
	r, input := replyIn(response), h.tool.input
	reports := input.text("status") != "" || input.raw("answer") != nil ||
		tool == "update_plan" && input.raw("steps") != nil
	if reports && (r.PlanID != "" || strings.Contains(string(h.tool.response), string(plan.CheckFailed))) {
		h.known.Unreported = false
	}
	if r.PlanID == "" || !reports && r.Step.ID == "" && (tool == "execute_step" || tool == "aggregate") {
		return
	}
	agent := cmp.Or(h.RunAgent, input.text("agent"))
	named := []string{r.Step.ID, strings.Trim(string(input.raw("step_id")), `"`)}
	owned := h.known.own(r.PlanID)
	if h.subagent == "" {
		owned.Agent = agent
	}
	h.takeUp(owned, agent, func(p *plan.Plan, s *plan.Step) bool { return p.Checklist || slices.Contains(named, s.ID) })
	for _, message := range r.Messages {
		owned.noteHeard(h.subagent, message.Seq)
	}
}

// takeUp notes the chosen ones of the steps that an agent holds. In a plan that is new
// to the conversation, the messages that the agent has had in replies count as heard.
func (h *hook) takeUp(owned *ownedPlan, agent string, chosen func(*plan.Plan, *plan.Step) bool) {
	type found struct {
		claims []claim
		heard  int
	}
	f, ok := ask(h, func(e *engine.Engine) (f found, err error) {
		err = e.ViewAs(h.ctx, owned.ID, agent, func(p *plan.Plan, call plan.Call) error {
			for _, s := range p.Steps {
				own := s.Agent == agent || agent == "" && plan.IsUnnamed(s.Agent)
				if s.Status == plan.InProgress && own && chosen(p, s) {
					f.claims = append(f.claims, claim{StepID: s.ID, Number: s.Claim, Subagent: h.subagent})
				}
			}
			f.heard = p.LastMessage
			if waiting := p.Inbox(call, "").Messages; len(waiting) > 0 {
				f.heard = waiting[0].Seq - 1
			}
			return nil
		})
		return f, unlessUnknown(err)
	})
	if !ok {
		return
	}
	for _, c := range f.claims {
		for _, old := range owned.Claims {
			if old.StepID == c.StepID && old.Number == c.Number && old.Subagent == c.Subagent {
				c = old
			}
		}
		older := slices.DeleteFunc(owned.Claims, func(old claim) bool { return old.StepID == c.StepID })
		owned.Claims = slices.Insert(older, 0, c)
	}
	if owned.Heard == nil {
		owned.Heard = map[string]int{"": f.heard}
	}
}

// adopt gives a conversation that a run has started the step that the run took for it.
func (h *hook) adopt() {
	open, _ := ask(h, func(e *engine.Engine) ([]engine.Summary, error) { return e.OpenPlans(h.ctx) })
	for _, summary := range open {
		owned := &ownedPlan{ID: summary.ID, Agent: h.RunAgent}
		if h.takeUp(owned, h.RunAgent, func(*plan.Plan, *plan.Step) bool { return true }); owned.Claims != nil {
			h.known.Plans = append(h.known.Plans, owned)
			return
		}
	}
}

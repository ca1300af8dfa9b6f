//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

// everyField gives each field of a step a value, and returns the texts that the page must show for them.
func everyField(t *testing.T, edition string) (values args, texts []string) {
	values = args{}
	for _, field := range plan.Fields() {
		text := edition + "-" + field.Name
		switch field.Kind() {
		case plan.TextField:
			values[field.Name] = text
		case plan.NamesField:
			values[field.Name] = []string{"file:" + text, "file:other"}
		case plan.JSONField:
			values[field.Name] = args{"description": text}
			if field.Name == "call" {
				values[field.Name] = args{"tool": text}
			}
		case plan.FlagField:
			values[field.Name] = true
			continue
		default:
			t.Fatalf("give this test a value of the kind %s", field.Kind())
		}
		texts = append(texts, text)
	}
	return values, texts
}

func TestThePageDropsNoFieldOfAStep(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	first, oldTexts := everyField(t, "old")
	id := c.Call("create_plan", args{"goal": "Deploy", "approval": true, "steps": []args{first}}).PlanID
	b := open(t, m.Listen("inspect").URL)
	// shows waits for a landmark, so that a missing field fails at once and by name.
	shows := func(region, landmark string, texts []string) {
		t.Helper()
		b.sees(region, landmark)
		shown := eval[string](b, element(region)+".textContent")
		for _, text := range texts {
			assert.Contains(t, shown, text, "in %s, beside %q", region, landmark)
		}
	}
	var labels []string
	for _, field := range plan.Fields() {
		if field.Name != "title" && field.Name != "approval" { // the heading, and the landmarks below
			labels = append(labels, field.Label)
		}
	}

	shows("#question", "its own approval", append(labels, oldTexts...))
	b.click("#approve")
	shows("#question", "Step 1", append(labels, oldTexts...))
	b.click("#approve")
	shows("#step .panel-status", "Ready", []string{"approved"})
	shows("#step", "Ready", append(labels, oldTexts...))

	edit, newTexts := everyField(t, "new")
	edit["op"], edit["id"] = "edit", "1"
	c.Call("update_plan", args{"plan_id": id, "explanation": "Reworded", "changes": []args{edit}})
	b.click("#tab-history")
	shows("#view .revision", "Reworded", append(oldTexts, newTexts...))
	history := eval[string](b, element("#view")+".textContent")
	for _, field := range plan.Fields() {
		if field.Kind() == plan.NamesField {
			assert.Contains(t, history, strings.ReplaceAll(field.Name, "_", " "))
			assert.Contains(t, history, fmt.Sprintf("file:new-%s, file:other", field.Name), "a list is not shown as JSON")
		}
	}
}

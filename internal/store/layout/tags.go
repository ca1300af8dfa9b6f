package layout

import (
	"crypto/sha256"
	"encoding/base64"
	"strconv"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/plan"
)

// Tags index plans, so that no lookup scans the store. They change only when a plan
// is made, closed, reopened or first denied.

func tag(kind string, parts ...string) string {
	var joined []byte
	for _, part := range parts {
		joined = strconv.AppendQuoteToASCII(joined, part)
	}
	sum := sha256.Sum256(joined)
	return kind + ":" + base64.RawURLEncoding.EncodeToString(sum[:15])
}

func openness(closed bool) string {
	if closed {
		return "closed"
	}
	return "open"
}

// TagState lists a tenant's open or closed plans.
func TagState(tenant string, closed bool) string { return tag(openness(closed), tenant) }

// TagHere lists those of one workspace.
func TagHere(tenant, workspace string, closed bool) string {
	return tag(openness(closed)+"-here", tenant, workspace)
}

// TagGoal lists the open plans that were made with the same goal as this one.
func TagGoal(h plan.Header) string { return tag("goal", h.Tenant, h.Workspace, h.GoalDigest) }

// TagDenied lists a workspace's plans in which a person has denied a step.
func TagDenied(tenant, workspace string) string { return tag("denied", tenant, workspace) }

// TagFile lists the plans that are linked to a file.
func TagFile(tenant, workspace, file string) string { return tag("file", tenant, workspace, file) }

// TagOpenChecklist lists a workspace's open checklists.
func TagOpenChecklist(tenant, workspace string) string { return tag("list", tenant, workspace) }

// TagDoneChecklist lists the finished checklists that were last written by the same call.
func TagDoneChecklist(tenant, workspace, fingerprint string) string {
	return tag("done-list", tenant, workspace, fingerprint)
}

// Tags are all that a plan has.
func Tags(h plan.Header) []string {
	closed := h.State.Closed()
	tags := []string{store.TagPlans, TagState(h.Tenant, closed), TagHere(h.Tenant, h.Workspace, closed)}
	if !h.Denied.IsZero() {
		tags = append(tags, TagDenied(h.Tenant, h.Workspace))
	}
	if h.File != "" && h.State != plan.StateAbandoned {
		tags = append(tags, TagFile(h.Tenant, h.Workspace, h.File))
	}
	switch {
	case h.Checklist && closed && h.State != plan.StateAbandoned && h.Done == h.Total:
		return append(tags, TagDoneChecklist(h.Tenant, h.Workspace, h.Fingerprint))
	case closed:
		return tags
	case h.Checklist:
		return append(tags, TagOpenChecklist(h.Tenant, h.Workspace))
	}
	return append(tags, TagGoal(h))
}

package engine

import (
	"crypto/sha256"
	"encoding/base64"
	"strconv"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/plan"
)

// Tags index plans, so that no lookup scans the store. They are part of the
// store's format, and change only when a plan is made, closed, reopened or first denied.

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

func tagState(tenant string, closed bool) string { return tag(openness(closed), tenant) }

func tagHere(tenant, workspace string, closed bool) string {
	return tag(openness(closed)+"-here", tenant, workspace)
}

func tagGoal(h plan.Header) string { return tag("goal", h.Tenant, h.Workspace, h.GoalDigest) }

func tagDenied(tenant, workspace string) string { return tag("denied", tenant, workspace) }

func tagFile(tenant, workspace, file string) string { return tag("file", tenant, workspace, file) }

func tagOpenChecklist(tenant, workspace string) string { return tag("list", tenant, workspace) }

func tagDoneChecklist(tenant, workspace, fingerprint string) string {
	return tag("done-list", tenant, workspace, fingerprint)
}

func tagsOf(h plan.Header) []string {
	closed := h.State.Closed()
	tags := []string{store.TagPlans, tagState(h.Tenant, closed), tagHere(h.Tenant, h.Workspace, closed)}
	if !h.Denied.IsZero() {
		tags = append(tags, tagDenied(h.Tenant, h.Workspace))
	}
	if h.File != "" && h.State != plan.StateAbandoned {
		tags = append(tags, tagFile(h.Tenant, h.Workspace, h.File))
	}
	switch {
	case h.Checklist && closed && h.State != plan.StateAbandoned && h.Done == h.Total:
		return append(tags, tagDoneChecklist(h.Tenant, h.Workspace, h.Fingerprint))
	case closed:
		return tags
	case h.Checklist:
		return append(tags, tagOpenChecklist(h.Tenant, h.Workspace))
	}
	return append(tags, tagGoal(h))
}

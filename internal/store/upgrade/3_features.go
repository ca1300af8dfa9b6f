package upgrade

import (
	"slices"
	"strings"
)

// flagsForFeatures drops the list by which a plan kept older builds away, and keeps the two facts that rules read in it.
func flagsForFeatures(p *Plan) {
	var features string
	p.Decode(p.Header["features"], &features)
	delete(p.Header, "features")
	for feature, flag := range map[string]string{"rules": "has_ruling", "tool_steps": "has_calls"} {
		if slices.Contains(strings.Fields(features), feature) {
			p.Header.Set(flag, true)
		}
	}
}

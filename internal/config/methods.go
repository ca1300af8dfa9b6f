package config

import (
	"fmt"
	"slices"
	"strings"
)

// The further ways to plan. The setting only advertises their arguments, which are always accepted.
const (
	MethodCalls = "calls"
	MethodPDDL  = "pddl"
)

var methods = []string{MethodCalls, MethodPDDL}

var methodsSetting = Setting{
	Key: "methods", List: true,
	Usage: "advertise the arguments of these further `ways` to plan: " + strings.Join(methods, ", "),
	set: func(s *Settings, v string) error {
		for method := range strings.SplitSeq(v, ",") {
			if method = strings.TrimSpace(method); !slices.Contains(methods, method) {
				return fmt.Errorf("must be one or more of %s, with commas between, not %q",
					strings.Join(methods, ", "), method)
			}
			s.Methods = append(s.Methods, method)
		}
		return nil
	},
}

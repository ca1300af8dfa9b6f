package metrics

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBucketsAreCumulative(t *testing.T) {
	r := New()
	for _, took := range []time.Duration{250 * time.Millisecond, time.Second, time.Minute} {
		r.CountCall("aggregate", "ok", took)
	}
	const name = "planstep_tool_call_duration_seconds"
	assert.Subset(t, strings.Split(string(r.Text(false)), "\n"), []string{
		"planstep_store_up 0",
		"# TYPE " + name + " histogram",
		name + `_bucket{tool="aggregate",le="0.1"} 0`,
		name + `_bucket{tool="aggregate",le="0.25"} 1`,
		name + `_bucket{tool="aggregate",le="45"} 2`,
		name + `_bucket{tool="aggregate",le="+Inf"} 3`,
		name + `_sum{tool="aggregate"} 61.25`,
		name + `_count{tool="aggregate"} 3`,
	})
}

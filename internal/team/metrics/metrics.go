// Package metrics counts what a server does, and writes it in Prometheus's text
// format. Prometheus's own client is not used, because every start of the
// program, on stdio too, would pay for setting up its protocol buffers.
package metrics

import (
	"bytes"
	"fmt"
	"maps"
	"runtime"
	runtimemetrics "runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/sys/version"
)

// ContentType is that of Text.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// bounds are the upper ends of the buckets, in seconds. A call that runs checks may take 40.
var bounds = [...]float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 45}

type histogram struct {
	atMost  [len(bounds)]uint64
	count   uint64
	seconds float64
}

// Registry holds one server's figures. Its labels must come from short, fixed
// lists of plain words, and so never from a caller.
type Registry struct {
	started time.Time

	mu              sync.Mutex
	requests, calls map[string]uint64
	durations       map[string]histogram
}

// New returns an empty registry.
func New() *Registry {
	return &Registry{started: time.Now(), requests: map[string]uint64{}, calls: map[string]uint64{}, durations: map[string]histogram{}}
}

// CountRequest notes the answer to an HTTP request.
func (r *Registry) CountRequest(route string, status int) {
	labels := fmt.Sprintf(`route=%q,code="%d"`, route, status)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests[labels]++
}

// CountCall notes a call of a tool, whose outcome is "ok" or the code of its refusal.
func (r *Registry) CountCall(tool, outcome string, took time.Duration) {
	labels := fmt.Sprintf(`tool=%q,outcome=%q`, tool, outcome)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[labels]++
	h := r.durations[tool]
	h.count++
	h.seconds += took.Seconds()
	for i, bound := range bounds {
		if took.Seconds() <= bound {
			h.atMost[i]++
		}
	}
	r.durations[tool] = h
}

// Text returns every figure.
func (r *Registry) Text(storeUp bool) []byte {
	var out page
	up := 0
	if storeUp {
		up = 1
	}
	memory := []runtimemetrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	runtimemetrics.Read(memory)
	out.gauge("planstep_build_info", fmt.Sprintf("{version=%q}", version.Version), "The version that runs.", 1)
	out.gauge("planstep_store_up", "", "Whether the store answers.", up)
	out.gauge("planstep_memory_bytes", "", "Memory that the Go runtime holds.", memory[0].Value.Uint64()-memory[1].Value.Uint64())
	out.gauge("go_goroutines", "", "Goroutines that exist.", runtime.NumGoroutine())
	out.gauge("process_start_time_seconds", "", "When the server started, in Unix time.", r.started.Unix())
	r.mu.Lock()
	defer r.mu.Unlock()
	out.counters("planstep_http_requests_total", "HTTP requests, by route and status code.", r.requests)
	out.counters("planstep_tool_calls_total", "Calls of tools, by outcome: ok, or the code of the refusal.", r.calls)
	out.histograms("planstep_tool_call_duration_seconds", "How long calls of tools took.", r.durations)
	return out.Bytes()
}

type page struct{ bytes.Buffer }

func (p *page) family(name, kind, help string) {
	fmt.Fprintf(p, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func (p *page) gauge(name, labels, help string, value any) {
	p.family(name, "gauge", help)
	fmt.Fprintf(p, "%s%s %d\n", name, labels, value)
}

func (p *page) counters(name, help string, byLabels map[string]uint64) {
	p.family(name, "counter", help)
	for _, labels := range slices.Sorted(maps.Keys(byLabels)) {
		fmt.Fprintf(p, "%s{%s} %d\n", name, labels, byLabels[labels])
	}
}

func (p *page) histograms(name, help string, byTool map[string]histogram) {
	p.family(name, "histogram", help)
	for _, tool := range slices.Sorted(maps.Keys(byTool)) {
		h := byTool[tool]
		for i, bound := range bounds {
			fmt.Fprintf(p, "%s_bucket{tool=%q,le=\"%g\"} %d\n", name, tool, bound, h.atMost[i])
		}
		fmt.Fprintf(p, "%s_bucket{tool=%q,le=\"+Inf\"} %d\n", name, tool, h.count)
		fmt.Fprintf(p, "%s_sum{tool=%q} %g\n%[1]s_count{tool=%[2]q} %[4]d\n", name, tool, h.seconds, h.count)
	}
}

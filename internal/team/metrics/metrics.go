// Package metrics counts what a server does, for Prometheus. It does without
// Prometheus's own client, because every start of the program, on stdio too,
// would pay for setting up its protocol buffers.
package metrics

import (
	"bytes"
	"fmt"
	"runtime"
	runtimemetrics "runtime/metrics"
	"time"

	victoria "github.com/VictoriaMetrics/metrics"

	"github.com/planstep/planstep/internal/sys/version"
)

// ContentType is that of Text.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

const (
	requestsName  = "planstep_http_requests_total"
	callsName     = "planstep_tool_calls_total"
	durationsName = "planstep_tool_call_duration_seconds"
)

// bounds are the upper ends of the buckets, in seconds. A call that runs checks may take 40.
var bounds = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 45}

// Registry holds one server's figures. Its labels must come from short, fixed
// lists of plain words, and so never from a caller.
type Registry struct {
	started                    time.Time
	requests, calls, durations *victoria.Set
}

// New returns an empty registry.
func New() *Registry {
	return &Registry{
		started: time.Now(), requests: victoria.NewSet(), calls: victoria.NewSet(), durations: victoria.NewSet(),
	}
}

// CountRequest notes the answer to an HTTP request.
func (r *Registry) CountRequest(route string, status int) {
	r.requests.GetOrCreateCounter(fmt.Sprintf(`%s{route=%q,code="%d"}`, requestsName, route, status)).Inc()
}

// CountCall notes a call of a tool, whose outcome is "ok" or the code of its refusal.
func (r *Registry) CountCall(tool, outcome string, took time.Duration) {
	r.calls.GetOrCreateCounter(fmt.Sprintf(`%s{tool=%q,outcome=%q}`, callsName, tool, outcome)).Inc()
	r.durations.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`%s{tool=%q}`, durationsName, tool), bounds).
		Update(took.Seconds())
}

// Text returns every figure.
func (r *Registry) Text(storeUp bool) []byte {
	var out bytes.Buffer
	// The library's own headings have no help, and are switched on for the whole of an embedding program.
	heading := func(name, kind, help string) {
		fmt.Fprintf(&out, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	}
	gauge := func(name, labels, help string, value uint64) {
		heading(name, "gauge", help)
		fmt.Fprintf(&out, "%s%s %d\n", name, labels, value)
	}
	var up uint64
	if storeUp {
		up = 1
	}
	gauge("planstep_build_info", fmt.Sprintf("{version=%q}", version.Version), "The version that runs.", 1)
	gauge("planstep_store_up", "", "Whether the store answers.", up)
	gauge("planstep_memory_bytes", "", "Memory that the Go runtime holds.", heldMemory())
	gauge("go_goroutines", "", "Goroutines that exist.", uint64(runtime.NumGoroutine()))
	gauge("process_start_time_seconds", "", "When the server started, in Unix time.", uint64(r.started.Unix()))
	heading(requestsName, "counter", "HTTP requests, by route and status code.")
	r.requests.WritePrometheus(&out)
	heading(callsName, "counter", "Calls of tools, by outcome: ok, or the code of the refusal.")
	r.calls.WritePrometheus(&out)
	heading(durationsName, "histogram", "How long calls of tools took.")
	r.durations.WritePrometheus(&out)
	return out.Bytes()
}

func heldMemory() uint64 {
	memory := []runtimemetrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	runtimemetrics.Read(memory)
	return memory[0].Value.Uint64() - memory[1].Value.Uint64()
}

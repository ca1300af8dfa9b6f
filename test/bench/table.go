package main

import (
	"fmt"
	"math"
	"strings"
)

// The limits that do not depend on the machine.
const (
	mostResident = 30e6
	mostCalls    = 10
	mostBytes    = 15_500
	mostToolList = 5800
)

// table lays results out as Markdown, and judges them.
type table struct {
	ours, floor *figures
	peers       []*figures
	watching    watching
	out         strings.Builder
}

// column reads one measure of any contender, which is zero if it was not taken.
type column struct {
	format string
	value  func(*figures) float64
}

func timeIn(s scene) column {
	return column{"%.2f ms", func(f *figures) float64 { return f.times[s] }}
}

func (t *table) onlyOurs(time float64) column {
	return column{"%.2f ms", func(f *figures) float64 { return map[*figures]float64{t.ours: time}[f] }}
}

var (
	startupColumn  = column{"%.0f ms", func(f *figures) float64 { return f.startup }}
	residentColumn = column{"%.0f MB", func(f *figures) float64 { return f.resident / 1e6 }}
	laterColumn    = column{"%.0f MB", func(f *figures) float64 { return f.residentLater / 1e6 }}
	callsColumn    = column{"%.0f", func(f *figures) float64 { return float64(f.calls) }}
	bytesColumn    = column{"%.1f KB", func(f *figures) float64 { return float64(f.bytes()) / 1e3 }}
	toolListColumn = column{"%.1f KB", func(f *figures) float64 { return float64(f.toolList) / 1e3 }}
)

func (t *table) String() string {
	t.out.Reset()
	names := []string{"Measure", t.ours.name}
	for _, peer := range t.peers {
		names = append(names, peer.name)
	}
	t.line(append(names, "Target", "Result")...)
	t.line(strings.Fields(strings.Repeat("--- ", len(names)+2))...)

	ours, floor := t.ours.times, t.floor.times[short]
	const usual = "the 200-step time"
	t.row("Step report, 10-step plan", timeIn(short), ratio(ours[short], floor, 2.5, "the floor"))
	t.row("Step report, 200-step plan", timeIn(long), ratio(ours[long], floor, 2.5, "the floor"), t.againstPeers(timeIn(long), 1, "faster than each peer"))
	t.row("Step report, 2,000-step plan", timeIn(veryLong), ratio(ours[veryLong], ours[long], 4, usual))
	t.row("2,000 steps, while watched (mean)", t.onlyOurs(t.watching.watched),
		ratio(t.watching.watched, t.watching.unwatched, 1.2, "the mean unwatched"))
	t.row("200 steps, 10,000 other plans", timeIn(crowded), ratio(ours[crowded], ours[long], 1.5, usual))
	t.row("200 steps, 1 MB of earlier results", timeIn(wordy), ratio(ours[wordy], ours[long], 1.5, usual))
	t.row("`get_plan` with no id, 10,000 plans", timeIn(lookUpMany), ratio(ours[lookUpMany], ours[lookUpFew], 1.5, "the time with 100 plans"))
	t.row("Spawn to first reply", startupColumn, t.againstPeers(startupColumn, 1.0/6, "≤ 1/6 of the fastest peer"))
	t.row("Memory after an 8-step plan", residentColumn, limit(t.ours.resident, mostResident, "≤ 30 MB"))
	t.row("Most memory after the timed calls", laterColumn, limit(t.ours.residentLater, mostResident, "≤ 30 MB"))
	t.row("Calls for an 8-step plan", callsColumn, limit(t.ours.calls, mostCalls, "10"))
	t.row("Bytes read and written for it", bytesColumn, limit(t.ours.bytes(), mostBytes, "≤ 15.5 KB"))
	t.row("Of those, `tools/list`", toolListColumn, limit(t.ours.toolList, mostToolList, "≤ 5.8 KB"))
	fmt.Fprintf(&t.out, "\nThe floor was %.2f ms. planstep's %d bytes were %d of `tools/list`, %d of arguments and %d of replies.\n",
		floor, t.ours.bytes(), t.ours.toolList, t.ours.arguments, t.ours.replies)
	return t.out.String()
}

func (t *table) line(cells ...string) { fmt.Fprintf(&t.out, "| %s |\n", strings.Join(cells, " | ")) }

func (t *table) row(name string, c column, verdicts ...verdict) {
	cells := []string{name}
	for _, f := range append([]*figures{t.ours}, t.peers...) {
		cell := ""
		if c.value(f) != 0 {
			cell = fmt.Sprintf(c.format, c.value(f))
		}
		cells = append(cells, cell)
	}
	var targets, outcomes []string
	for _, v := range verdicts {
		targets, outcomes = append(targets, v.target), append(outcomes, v.outcome)
	}
	t.line(append(cells, strings.Join(targets, "; "), strings.Join(outcomes, "; "))...)
}

type verdict struct{ target, outcome string }

func limit[N int | float64](value, most N, target string) verdict {
	if value <= most {
		return verdict{target, "met"}
	}
	return verdict{target, "**missed**"}
}

func ratio(value, base, most float64, baseName string) verdict {
	v := limit(value/base, most, fmt.Sprintf("≤ %g× %s", most, baseName))
	v.outcome += fmt.Sprintf(" (%.2f×)", value/base)
	return v
}

func (t *table) againstPeers(c column, share float64, target string) verdict {
	if len(t.peers) == 0 {
		return verdict{target, "not measured"}
	}
	best := math.Inf(1)
	for _, peer := range t.peers {
		best = min(best, c.value(peer))
	}
	return verdict{target, ratio(c.value(t.ours), best, share, "").outcome}
}

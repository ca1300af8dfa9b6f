package main

import (
	"errors"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

const (
	// rounds of 9 reports nearly finish a 200-step plan, and each is a 10-step plan.
	rounds    = 22
	perRound  = 9
	spawns    = 5
	manyPlans = 10_000
	fewPlans  = 100
)

// figures are one contender's results. A time is a median, in milliseconds.
type figures struct {
	name    string
	times   map[scene]float64
	startup float64
	// resident and traffic are those of a new process that carries out an 8-step plan.
	resident float64
	traffic
	// residentLater is the most that any of its processes holds after the timed calls.
	residentLater float64
}

// scene is a call to time, and what is in the store at the time.
type scene struct {
	steps, otherPlans int
	// earlierResults puts 20 steps with 50 KB results at the start of the plan.
	earlierResults bool
	// lookUp times get_plan with no id, not a report.
	lookUp bool
}

var (
	short      = scene{steps: 10}
	long       = scene{steps: 200}
	veryLong   = scene{steps: 2000}
	crowded    = scene{steps: 200, otherPlans: manyPlans}
	wordy      = scene{steps: 200, earlierResults: true}
	lookUpFew  = scene{otherPlans: fewPlans, lookUp: true}
	lookUpMany = scene{otherPlans: manyPlans, lookUp: true}
	peerScenes = []scene{short, long}
	ownScenes  = []scene{short, long, veryLong, crowded, wordy, lookUpFew, lookUpMany}
)

// entry is a contender with the scenes to time it in.
type entry struct {
	contender
	scenes []scene
}

// lane is a process that plays one scene.
type lane struct {
	*process
	scene
	of      *figures
	samples []float64
}

func (l *lane) setUp() {
	for range l.otherPlans {
		l.begin(8)
	}
	switch {
	case l.earlierResults:
		l.begin(20 + l.steps)
		for range 20 {
			l.advance(prose(50_000))
		}
	case l.steps > short.steps:
		l.begin(l.steps)
	}
}

// round never reports a plan's last step, so that every timed report hands one over.
func (l *lane) round() {
	if l.scene == short {
		l.begin(l.steps)
	}
	for range max(perRound, l.steps/rounds) {
		if l.lookUp {
			l.call("get_plan", args{}, `"plans"`)
			l.samples = append(l.samples, milliseconds(l.took))
		} else {
			l.samples = append(l.samples, milliseconds(l.advance(result)))
		}
	}
}

func measure(scratch string, entries []entry) ([]*figures, error) {
	var all []*figures
	for _, e := range entries {
		all = append(all, &figures{name: e.name, times: map[scene]float64{}})
	}
	if err := measureNewProcesses(scratch, entries, all); err != nil {
		return nil, err
	}
	return all, measureCalls(scratch, entries, all)
}

func measureNewProcesses(scratch string, entries []entry, all []*figures) error {
	log.Printf("starting each server %d times, for an 8-step plan", spawns)
	startups, residents := make([][]float64, len(entries)), make([][]float64, len(entries))
	for range spawns {
		for i, e := range entries {
			p, err := e.start(scratch)
			if err != nil {
				return err
			}
			p.listTools()
			carryOut(p, 8)
			startups[i], residents[i] = append(startups[i], milliseconds(p.startup)), append(residents[i], float64(p.residentBytes()))
			all[i].startup, all[i].resident, all[i].traffic = median(startups[i]), median(residents[i]), p.traffic
			if err := p.stop(); err != nil {
				return err
			}
		}
	}
	return nil
}

// measureCalls has the lanes take turns in a shuffled order, so that whatever
// else the machine is doing slows them all alike.
func measureCalls(scratch string, entries []entry, all []*figures) (err error) {
	log.Print("filling the stores")
	var lanes []*lane
	defer func() {
		for _, l := range lanes {
			err = errors.Join(err, l.stop())
		}
	}()
	for i, e := range entries {
		for _, s := range e.scenes {
			p, err := e.start(scratch)
			if err != nil {
				return err
			}
			lanes = append(lanes, &lane{process: p, scene: s, of: all[i]})
		}
	}
	var filling sync.WaitGroup
	for _, l := range lanes {
		filling.Go(l.setUp)
	}
	filling.Wait()
	log.Printf("timing %d rounds", rounds)
	order := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		for _, i := range order.Perm(len(lanes)) {
			lanes[i].round()
		}
	}
	for _, l := range lanes {
		l.of.times[l.scene] = median(l.samples)
		l.of.residentLater = max(l.of.residentLater, float64(l.residentBytes()))
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

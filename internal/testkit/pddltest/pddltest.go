// Package pddltest has seven planning domains, modelled on those of the
// International Planning Competition, and generators of problems for them.
package pddltest

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed domains/*.pddl
var domains embed.FS

// Sizes is the number of problems in each family.
const Sizes = 20

// Family is a domain with a generator.
type Family struct {
	Name     string
	generate func(w *writer, size int)
}

// Families returns the seven.
func Families() []Family {
	return []Family{
		{"barman", barman}, {"blocksworld", blocksworld}, {"floortile", floortile}, {"grippers", grippers},
		{"storage", storage}, {"termes", termes}, {"tyreworld", tyreworld},
	}
}

// Domain returns the text of the named family's domain.
func Domain(name string) string {
	source, err := domains.ReadFile("domains/" + name + ".pddl")
	if err != nil {
		panic(err)
	}
	return string(source)
}

// Problem returns the problem of a size from 1 to Sizes. It is the same on every call.
func (f Family) Problem(size int) string {
	w := &writer{Rand: rand.New(rand.NewPCG(uint64(size), 0))}
	f.generate(w, size)
	return fmt.Sprintf("(define (problem %s-%d) (:domain %[1]s)\n(:objects\n%[3]s)\n(:init\n%s)\n(:goal (and\n%s)))\n",
		f.Name, size, &w.objects, &w.init, &w.goal)
}

type writer struct {
	*rand.Rand
	objects, init, goal strings.Builder
}

// declare makes objects called PREFIX0, PREFIX1 and so on.
func (w *writer) declare(count int, prefix, kind string) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	fmt.Fprintln(&w.objects, strings.Join(names, " "), "-", kind)
	return names
}

func (w *writer) state(words ...string) { fmt.Fprintf(&w.init, "(%s)\n", strings.Join(words, " ")) }
func (w *writer) want(words ...string)  { fmt.Fprintf(&w.goal, "(%s)\n", strings.Join(words, " ")) }

func (w *writer) stateBothWays(predicate, a, b string) {
	w.state(predicate, a, b)
	w.state(predicate, b, a)
}

func (w *writer) pick(names []string) string { return names[w.IntN(len(names))] }

// grid states which cells are beside each other, in rows of a width.
func (w *writer) grid(cells []string, width int) {
	for i, cell := range cells {
		if i%width > 0 {
			w.stateBothWays("beside", cell, cells[i-1])
		}
		if i >= width {
			w.stateBothWays("beside", cell, cells[i-width])
		}
	}
}

package main

import (
	"fmt"
	"strings"
	"time"
)

// driver carries plans out by one contender's calls. Each step depends on the one before.
type driver interface {
	// begin makes a plan, in the place of any before it.
	begin(steps int)
	// advance does the next step, and returns how long the call that reported it took.
	advance(result string) time.Duration
	finish()
}

// Every contender is sent these texts.
var (
	goal    = prose(60)
	details = prose(200)
	result  = prose(100)
	answer  = prose(200)
)

func title(step int) string { return fmt.Sprintf("Move table %d to the new schema", step) }

func prose(size int) string {
	const sentence = "Copy the rows in batches, compare the counts and note what differs. "
	return strings.Repeat(sentence, size/len(sentence)+1)[:size-1] + "."
}

func titledSteps(count int, detailsField string) []args {
	steps := make([]args, count)
	for i := range steps {
		steps[i] = args{"title": title(i + 1), detailsField: details}
	}
	return steps
}

func carryOut(d driver, steps int) {
	d.begin(steps)
	for range steps {
		d.advance(result)
	}
	d.finish()
}

// Package upgrade has the numbered migrations that bring what an earlier release stored into today's format.
//
// A migration works on stored bytes, and declares the shapes that it reads and writes. It never uses the types of
// package plan, which go on changing after it is released.
package upgrade

import (
	"bytes"
	"fmt"
	"maps"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

// migrations have the steps that take a plan to a format from the one before. One that has been released never changes.
var migrations = map[int][]func(*Plan){
	2: {}, // it only added to format 1
	3: {
		flagsForFeatures,
		bindWhatCameFromAFile, flagUntitled, flagUnreportedCalls, numberCallsInDoubt,
		attemptsForReceipts,
		typeHolds, countSkips, dateClosingRuns,
		noteDelivered,
	},
}

// All migrates everything in a store that has an older format. The caller raises the format in the same transaction.
func All(tx store.Tx, format int) error {
	ids, err := store.IDs(tx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := rewrite(tx, id, format); err != nil {
			return fmt.Errorf("the upgrade to format %d stopped at %s, and changed nothing: %w", store.Format, id, err)
		}
	}
	return nil
}

// rewrite saves only the records that change, since a transaction holds all its writes in memory.
func rewrite(tx store.Tx, id string, format int) error {
	old, err := tx.Whole(id)
	if err != nil || store.IsShared(id) {
		return err
	}
	w, err := migrate(old, format)
	if err != nil {
		return err
	}
	if dropsARecord(old, w) {
		if err := tx.Delete(id); err != nil {
			return err
		}
		return tx.Save(w)
	}
	maps.DeleteFunc(w.Records, func(key string, value []byte) bool { return bytes.Equal(value, old.Records[key]) })
	w.Tags = nil
	return tx.Save(w)
}

func dropsARecord(old, w store.Write) bool {
	for key := range old.Records {
		if _, kept := w.Records[key]; !kept {
			return true
		}
	}
	return false
}

// migrate returns a plan in today's format. Shared records are the same in every format.
func migrate(old store.Write, format int) (store.Write, error) {
	if store.IsShared(old.ID) {
		return old, nil
	}
	p := readPlan(old)
	for next := format + 1; next <= store.Format; next++ {
		for _, step := range migrations[next] {
			if p.failure == nil {
				step(p)
			}
		}
	}
	if p.failure != nil {
		return store.Write{}, p.failure
	}
	w := old
	w.Header, w.Graph, w.Records = text.JSON(p.Header), encodeGraph(p.Steps), p.Records
	return w, nil
}

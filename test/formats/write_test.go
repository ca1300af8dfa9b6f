package formats

import (
	"encoding/json"
	"flag"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

// releasedFormat is the newest format that a release has written. Its fixtures, and older ones, are never rewritten.
const releasedFormat = 2

var write = flag.Bool("write", false, "write the fixtures that may be written")

// neverExported are the fields that only the rules read, and one that a quick check leaves at zero.
var neverExported = []string{
	"Work.FinishedAt", "Work.SkippedAt", "Work.Holds", "Work.Asked", "Work.ImportedSkip", "Work.Attempt",
	"FileDiff.Old", "FileDiff.New", "Event.Imported", "CheckRun.DurationMS", "Document.GoalSupplied",
}

// This runs every time, so that a new field cannot be left out of the next fixture.
func TestANewFixtureWouldHoldEveryField(t *testing.T) {
	t.Parallel()
	newest := fixture{store.Format, "", file}
	m := newest.machine(t)
	fill(t, m)
	fillFormat2(t, m)
	fillFormat3(t, m)
	plans, used := exportAll(t, m), map[string]bool{}
	for _, exported := range plans {
		var doc plan.Document
		require.NoError(t, json.Unmarshal(exported, &doc))
		noteUse(reflect.ValueOf(doc), used)
	}
	for field, isUsed := range used {
		assert.True(t, isUsed, "no plan has a %s: add one in fillFormat3", field)
	}
	if *write && !t.Failed() && newest.format > releasedFormat {
		newest.write(t, func() *mcptest.Machine { return newest.machine(t) })
	}
}

// noteUse records, for each field within a value, whether it was ever set.
func noteUse(value reflect.Value, used map[string]bool) {
	switch {
	case value.Kind() == reflect.Slice:
		for _, element := range value.Seq2() {
			noteUse(element, used)
		}
	case value.Kind() == reflect.Struct && value.Type() != reflect.TypeFor[time.Time]():
		for field, content := range value.Fields() {
			name := value.Type().Name() + "." + field.Name
			if !slices.Contains(neverExported, name) {
				used[name] = used[name] || !content.IsZero()
				noteUse(content, used)
			}
		}
	}
}

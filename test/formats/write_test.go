package formats

import (
	"encoding/json"
	"flag"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/plan"
)

const writeCommand = "go test ./test/formats -run TestANewFixture -write"

var write = flag.Bool("write", false, "keep a fixture of this build's format version")

// This runs every time, so that a new field cannot be left out of the next fixture.
func TestANewFixtureWouldHoldEveryField(t *testing.T) {
	t.Parallel()
	m := outsideAnyWorkspace(t)
	fill(t, m)
	plans, used := exportAll(t, m), map[string]bool{}
	for _, exported := range plans {
		var doc plan.Document
		require.NoError(t, json.Unmarshal(exported, &doc))
		noteUse(reflect.ValueOf(doc), used)
	}
	delete(used, "Work.LastReport")     // it is not exported, and shows in a repeated report
	delete(used, "CheckRun.DurationMS") // a quick check takes none
	for field, isUsed := range used {
		assert.True(t, isUsed, "no plan has a %s: add one in content_test.go", field)
	}
	if *write && !t.Failed() {
		fixtureOf(store.FormatVersion).pack(t, m.Store, plans)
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
			used[name] = used[name] || !content.IsZero()
			noteUse(content, used)
		}
	}
}

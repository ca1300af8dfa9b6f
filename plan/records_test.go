package plan

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func planOfTwoSteps(t *testing.T) *Plan {
	p, err := New(Call{Now: time.UnixMilli(1e12)}, Header{Cap: 5}, Draft{Goal: "Eat", Steps: []DraftStep{
		{ID: "a", Spec: Spec{Title: "Cook"}}, {ID: "b", Spec: Spec{Title: "Serve"}},
	}})
	require.NoError(t, err)
	return p
}

func reloaded(t *testing.T, p *Plan, source Source) *Plan {
	graph := p.Graph()
	loaded, err := Load(p.Header, graph, source)
	require.NoError(t, err)
	return loaded
}

const twoStepsInFormat1 = "\x02\x01" +
	"\x01a\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01b\x00\x00\x00\x00\x00\x00\x00\x01\x00"

func TestAColumnIsStoredOnlyWhileUsedAndKeptWhereUnknown(t *testing.T) {
	colours, before := map[*Step]string{}, columns
	defer func() { columns = before }()
	withColour := append(slices.Clone(before), column{
		name: "colour", feature: "colours",
		get: func(s *Step) string { return colours[s] }, set: func(s *Step, value string) { colours[s] = value },
	})

	columns = withColour
	p := planOfTwoSteps(t)
	assert.Equal(t, twoStepsInFormat1, string(p.Graph()))
	assert.Empty(t, p.Features)
	colours[p.Step("b")] = "red"
	graph := p.Graph()
	assert.Equal(t, twoStepsInFormat1+"\x06colour\x00\x03red", string(graph))
	assert.Equal(t, "colours", p.Features)

	columns = before
	older, err := Load(p.Header, graph, nil)
	require.NoError(t, err)
	require.Empty(t, older.insert(0, DraftStep{ID: "first"}, ""))
	graph = older.Graph()

	columns = withColour
	p, err = Load(older.Header, graph, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"", "", "red"},
		[]string{colours[p.Step("first")], colours[p.Step("a")], colours[p.Step("b")]})
}

func TestALaterStatusNamesItsFeatureAndIsReadWhereUnknown(t *testing.T) {
	p := planOfTwoSteps(t)
	laterStatuses["dozing"], p.Step("a").Status = "naps", "dozing"
	graph := p.Graph()
	delete(laterStatuses, "dozing")
	assert.Equal(t, "naps", p.Features)

	older, err := Load(p.Header, graph, nil)
	require.NoError(t, err)
	assert.Equal(t, Status("dozing"), older.Step("a").Status)
	assert.Empty(t, older.Overview(p.Created).Ready)
	assert.Equal(t, graph, older.Graph())
	older.Step("a").Status = Pending
	assert.Equal(t, twoStepsInFormat1, string(older.Graph()))
}

type keptRecords struct {
	Source
	records map[string]any
}

func (k keptRecords) Record(key string, into any) {
	data, _ := json.Marshal(k.records[key])
	_ = json.Unmarshal(data, into)
}

func TestARecordOfANewKindIsSavedWithItsFeature(t *testing.T) {
	type label struct{ Text string }
	labels := recordKind[label]{name: "label", feature: "labels"}
	p := reloaded(t, planOfTwoSteps(t), nil)
	assert.Zero(t, labels.read(p, "a"))
	_, changed := p.Unsaved()
	assert.False(t, changed)
	assert.Empty(t, p.Features)

	labels.edit(p, Call{Now: p.Updated.Add(time.Second)}, "a").Text = "hot"
	assert.Equal(t, "hot", labels.read(p, "a").Text)
	texts, changed := p.Unsaved()
	assert.True(t, changed)
	assert.True(t, p.Updated.After(p.Created), "watchers and copies go by this time")
	assert.Equal(t, "labels", p.Features)

	p = reloaded(t, p, keptRecords{records: texts.Records})
	assert.Equal(t, "hot", labels.read(p, "a").Text)
	assert.Zero(t, labels.read(p, "b"))
}

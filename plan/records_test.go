package plan

import (
	"encoding/json"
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

const twoSteps = "\x02\x01" +
	"\x01a\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01b\x00\x00\x00\x00\x00\x00\x00\x01\x00"

func TestAColumnIsStoredOnlyWhileUsed(t *testing.T) {
	t.Parallel()
	p := planOfTwoSteps(t)
	assert.Equal(t, twoSteps, string(p.Graph()))
	p.Step("a").Parent = "b"
	assert.Equal(t, twoSteps+"\x06parent\x01b\x00", string(p.Graph()))
	assert.Equal(t, "b", reloaded(t, p, nil).Step("a").Parent)

	_, err := Load(p.Header, []byte(twoSteps+"\x06colour\x00\x03red"), nil)
	assert.ErrorIs(t, err, errBadGraph)
}

type keptRecords struct {
	Source
	records map[string]any
}

func (k keptRecords) Record(key string, into any) {
	data, _ := json.Marshal(k.records[key])
	_ = json.Unmarshal(data, into)
}

func TestARecordOfANewKindIsSavedWithItsPlan(t *testing.T) {
	type label struct{ Text string }
	labels := recordKind[label]{name: "label"}
	p := reloaded(t, planOfTwoSteps(t), nil)
	assert.Zero(t, labels.read(p, "a"))
	_, changed := p.Unsaved()
	assert.False(t, changed)

	labels.edit(p, Call{Now: p.Updated.Add(time.Second)}, "a").Text = "hot"
	assert.Equal(t, "hot", labels.read(p, "a").Text)
	texts, changed := p.Unsaved()
	assert.True(t, changed)
	assert.True(t, p.Updated.After(p.Created), "watchers and copies go by this time")

	p = reloaded(t, p, keptRecords{records: texts.Records})
	assert.Equal(t, "hot", labels.read(p, "a").Text)
	assert.Zero(t, labels.read(p, "b"))
}

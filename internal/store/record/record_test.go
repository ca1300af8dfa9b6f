package record

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type run struct {
	Name   string `json:"name"`
	Result string `json:"result,omitempty"`
}

type work struct {
	Text   string          `json:"text,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Last   *run            `json:"last,omitempty"`
	Runs   []run           `json:"runs,omitempty"`
}

func TestARewriteKeepsUnknownMembers(t *testing.T) {
	for name, test := range map[string]struct {
		stored string
		change func(*work)
		want   string
	}{
		"beside a changed member": {
			`{"text":"a","new":[12345678901234567890,"<&>"]}`, func(w *work) { w.Text = "b" },
			`{"new":[12345678901234567890,"<&>"],"text":"b"}`,
		},
		"beside a cleared member": {`{"text":"a","new":null}`, func(w *work) { w.Text = "" }, `{"new":null}`},
		"in an object": {
			`{"last":{"name":"a","new":1}}`, func(w *work) { w.Last.Name = "b" }, `{"last":{"name":"b","new":1}}`,
		},
		"but not in a cleared object": {`{"last":{"name":"a","new":1}}`, func(w *work) { w.Last = nil }, `{}`},
		"in a list that grows, with equal entries": {
			`{"runs":[{"name":"a","new":1},{"name":"a","new":2}]}`,
			func(w *work) { w.Runs = append(w.Runs, run{Name: "a"}) },
			`{"runs":[{"name":"a","new":1},{"name":"a","new":2},{"name":"a"}]}`,
		},
		"in an entry that moves and is added to": {
			`{"runs":[{"name":"a","new":1},{"name":"b","new":2}]}`, func(w *work) { w.Runs = []run{{"b", "done"}} },
			`{"runs":[{"name":"b","new":2,"result":"done"}]}`,
		},
		"but not in a replaced entry": {
			`{"runs":[{"name":"a","new":1}]}`, func(w *work) { w.Runs[0].Name = "b" }, `{"runs":[{"name":"b"}]}`,
		},
		"and mixes nothing into a user's JSON": {
			`{"new": 1, "output": {"old": 1}}`, func(w *work) { w.Output = json.RawMessage(`{"z":1.0,"a":2}`) },
			`{"new":1,"output":{"z":1.0,"a":2}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var w work
			extra, err := Decode([]byte(test.stored), &w)
			require.NoError(t, err)
			test.change(&w)
			assert.Equal(t, test.want, string(Encode(w, extra)))
		})
	}
}

func TestAnOrdinaryRecordHasNothingExtra(t *testing.T) {
	extra, err := Decode([]byte(`{"text":"a","output":{"any":1},"runs":[{"name":"b"}]}`), new(work))
	require.NoError(t, err)
	assert.Nil(t, extra)
}

func TestADamagedRecordIsAnError(t *testing.T) {
	for _, stored := range []string{``, `{"text":"a"`, `{"text":"a"}x`, `{"new":1,"text":2}`} {
		_, err := Decode([]byte(stored), new(work))
		assert.Error(t, err, stored)
	}
}

package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzAGraphLoadsExactlyOrNotAtAll(f *testing.F) {
	call := Call{Now: time.UnixMilli(1e12).UTC(), Agent: "one", Lease: time.Minute}
	p, err := New(call, Header{}, Draft{Steps: []DraftStep{{}, {Spec: Spec{Approval: true}}, {ID: "語", DependsOn: []string{"1", "2"}}}})
	require.NoError(f, err)
	_, err = p.Take(call, "", false)
	require.NoError(f, err)
	graph := p.Graph()
	loaded, err := Load(p.Header, graph, nil)
	require.NoError(f, err)
	require.Equal(f, graph, loaded.Graph())
	require.Equal(f, p.Overview(call.Now), loaded.Overview(call.Now))
	for end := range graph {
		_, err := Load(p.Header, graph[:end], nil)
		require.Error(f, err, "a graph cut at byte %d loaded", end)
	}

	f.Add(graph)
	f.Fuzz(func(t *testing.T, graph []byte) {
		if p, err := Load(Header{}, graph, nil); err == nil {
			again, err := Load(Header{}, p.Graph(), nil)
			require.NoError(t, err)
			require.Equal(t, p.Graph(), again.Graph())
		}
	})
}

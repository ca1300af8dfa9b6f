package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFactsThatWereOnlyWordedBecomeMembers(t *testing.T) {
	t.Parallel()
	const large = `"result":"x\n[The answer is too large for a step's output.]"`
	const unmade = `"result":"The tool was not called: the work was stopped first."`
	const doubt = `"evidence":"Call 2 of the trajectory, to send, began and never ended."`
	p := &Plan{
		Header: Object{"checklist": []byte("true")}, Records: map[string][]byte{
			"c":       []byte(`{"goal":"Checklist: Read"}`),
			"wlarge":  []byte(`{"trajectory":[{"tool":"a"},{` + large + `}]}`),
			"wunmade": []byte(`{"trajectory":[{` + unmade + `}]}`),
			"wdoubt":  []byte(`{"failures":[{` + doubt + `},{"reason":"interrupted_call",` + doubt + `}]}`),
			"wsmall":  []byte(`{"trajectory":[{"result":"x"}]}`),
		},
		Steps: []*Step{{ID: "large"}, {ID: "unmade"}, {ID: "doubt"}, {ID: "small"}, {ID: "untouched"}},
	}
	flagUntitled(p)
	flagUnreportedCalls(p)
	numberCallsInDoubt(p)
	require.NoError(t, p.failure)

	assert.JSONEq(t, `{"goal":"Checklist: Read","untitled":true}`, string(p.Records["c"]))
	assert.JSONEq(t, `{"trajectory":[{"tool":"a"},{`+large+`,"too_large":true}]}`, string(p.Records["wlarge"]))
	assert.JSONEq(t, `{"trajectory":[{"result":"x"}]}`, string(p.Records["wsmall"]))
	assert.JSONEq(t, `{"trajectory":[{`+unmade+`,"reported":true}]}`, string(p.Records["wunmade"]))
	assert.JSONEq(t, `{"failures":[{`+doubt+`},{"reason":"interrupted_call",`+doubt+`,"output":{"call_in_doubt":2}}]}`,
		string(p.Records["wdoubt"]))
}

package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFactsThatWereOnlyWordedBecomeMembers(t *testing.T) {
	t.Parallel()
	const large = `"result":"x\n[The answer is too large for a step's output.]"`
	p := &Plan{
		Header: Object{"checklist": []byte("true")}, Records: map[string][]byte{
			"c":      []byte(`{"goal":"Checklist: Read"}`),
			"wlarge": []byte(`{"trajectory":[{"tool":"a"},{` + large + `}]}`),
			"wsmall": []byte(`{"trajectory":[{"result":"x"}]}`),
		},
		Steps: []*Step{{ID: "large"}, {ID: "small"}, {ID: "untouched"}},
	}
	flagUntitled(p)
	flagLargeAnswers(p)
	require.NoError(t, p.failure)

	assert.JSONEq(t, `{"goal":"Checklist: Read","untitled":true}`, string(p.Records["c"]))
	assert.JSONEq(t, `{"trajectory":[{"tool":"a"},{`+large+`,"too_large":true}]}`, string(p.Records["wlarge"]))
	assert.JSONEq(t, `{"trajectory":[{"result":"x"}]}`, string(p.Records["wsmall"]))
}

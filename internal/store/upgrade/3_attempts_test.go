package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReceiptsAndWorktreesBecomeAttempts(t *testing.T) {
	t.Parallel()
	const ended = `"ended":"2026-01-02T03:04:05Z"`
	p := &Plan{
		Header: Object{"updated": []byte(`"2026-01-02T03:04:05Z"`)}, Records: map[string][]byte{
			"wdone":     []byte(`{"result":"Did it","dir":"/side","last_report":{"digest":"d","claim":1,"handed_over":"again"}}`),
			"wagain":    []byte(`{"set_aside":["old"],"untold":"u","last_report":{"digest":"f","claim":2}}`),
			"wimported": []byte(`{"result":"Said so","dir":"/anywhere"}`),
		},
		Steps: []*Step{
			{ID: "done", Status: "completed", Claim: 1, Marks: Elsewhere | Checked},
			{ID: "again", Status: "in_progress", Claim: 3, Agent: "ann"},
			{ID: "imported", Status: "completed"},
			{ID: "untouched", Status: "pending"},
		},
	}
	attemptsForReceipts(p)
	require.NoError(t, p.failure)

	want := map[string]string{
		"wdone": `{"result":"Did it","attempt":{"number":1,"claim":1,"dir":"/side",` + ended +
			`,"outcome":"completed","report":"d","handed_over":"again"}}`,
		"kattempt:1:again": `{"number":1,` + ended + `,"outcome":"completed","set_aside":"old"}`,
		"kattempt:2:again": `{"number":2,"claim":2,"agent":"ann",` + ended + `,"report":"f"}`,
		"wagain":           `{"attempt":{"number":3,"claim":3,"agent":"ann","unheard_by":"u"}}`,
		"wimported":        `{"result":"Said so"}`,
		"kfolders:":        `[{"dir":"/side"}]`,
	}
	assert.Len(t, p.Records, len(want))
	for key, record := range want {
		assert.JSONEq(t, record, string(p.Records[key]), key)
	}
	assert.Equal(t, Checked, p.Steps[0].Marks)
}

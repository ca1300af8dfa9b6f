package planfile

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/plan"
)

func TestOwnFormatsGraph(t *testing.T) {
	runGraphCases(t, []graphCase{
		{name: "create_plan's defaults", graph: "1 2<1 x 4<1",
			file: `{"goal":"g","start":true,"steps":["a",{"title":"b"},{"id":"x","title":"c","depends_on":[]},{"title":"d","depends_on":1}]}`},
		{name: "an export written by hand", graph: "1✓ 2▸<1 3<2",
			file: `{"goal":"g","steps":[{"id":1,"title":"a","status":"Done"},{"title":"b","status":"in-progress","depends_on":null},"c"]}`},
		{name: "a cycle", graph: "a b<a", repairs: []string{"cycle"},
			file: `{"goal":"g","steps":[{"id":"a","title":"a","depends_on":["b"]},{"id":"b","title":"b"}]}`},
	})
}

func TestJSONReadsBackWhole(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)
	doc := teaPlan()
	doc.Constraints, doc.Approval, doc.Created, doc.Workspace = "  spaces stay\r\n", true, now, "/kitchen"
	doc.History = []plan.Event{{Seq: 1, At: now, Kind: "edited", StepID: "boil", Changes: []plan.FieldChange{{Field: "title", From: "Heat"}}}}
	doc.Steps[0].Output, doc.Steps[0].Verified = json.RawMessage(`{"z":12345678901234567890,"a":"<b>"}`), true
	doc.Steps[0].OutputSchema, doc.Steps[0].Checks = json.RawMessage(`{"type":"object"}`), []string{"unit"}
	doc.Steps[2].ID, doc.Steps[2].Claim, doc.Steps[2].Failures = "👩\u200d🍳 1.0", 3, []plan.Failure{{Result: "No pot", Agent: "cook"}}

	exported, err := export.JSON(doc)
	require.NoError(t, err)
	file := read(t, exported)
	assert.Equal(t, []*plan.Document{doc}, file.Plans)
	assert.Empty(t, file.Repairs)
	assert.Len(t, file.Notes, 1, "a note that the verified mark will not be kept")
}

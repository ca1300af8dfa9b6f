package planfile

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func exportOf(count int, change func(at int, s *plan.DocumentStep)) *plan.Document {
	doc := &plan.Document{ID: "p1", Goal: "Große Pläne 計画", State: plan.StateActive, Revision: 1}
	for at := range count {
		s := plan.DocumentStep{ID: strconv.Itoa(at), Spec: plan.Spec{Title: "Do"}, Status: plan.Pending}
		s.DependsOn = []string{}
		change(at, &s)
		doc.Steps = append(doc.Steps, s)
	}
	return doc
}

func skippedSteps() *plan.Document {
	return exportOf(validate.MaxSteps+10, func(at int, s *plan.DocumentStep) {
		if at >= 10 {
			s.Status = plan.Skipped
		}
	})
}

func TestEveryExportComesBack(t *testing.T) {
	const scotland = "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	var ids []string
	for name, doc := range map[string]*plan.Document{
		"many skipped steps": skippedSteps(),
		"large results": exportOf(MaxFileBytes/validate.MaxTextBytes+1, func(_ int, s *plan.DocumentStep) {
			s.Status, s.Result = plan.Completed, strings.Repeat("r", validate.MaxTextBytes)
			s.Output = json.RawMessage(`{"a":[1,2]}`)
		}),
		"many dependencies": exportOf(710, func(_ int, s *plan.DocumentStep) {
			s.DependsOn, ids = append(s.DependsOn, ids...), append(ids, s.ID)
		}),
		"characters that are escaped": exportOf(1, func(_ int, s *plan.DocumentStep) {
			s.Status, s.Title, s.Result = plan.Completed, scotland, `\u200f`+scotland
			marks := strings.Repeat("\u200f", toolcall.MaxPlainOutputBytes/4)
			s.Output = json.RawMessage(`"\\u200f` + scotland + marks + `"`)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			exported, err := export.JSON(doc)
			require.NoError(t, err)
			file, err := Read(strings.NewReader(exported), Options{})
			require.NoError(t, err)
			assert.True(t, assert.ObjectsAreEqual([]*plan.Document{doc}, file.Plans), "the plan has changed")
			assert.Empty(t, file.Repairs)
		})
	}
}

func TestALargeExportIsCheckedLikeAnyOther(t *testing.T) {
	exported, err := export.JSON(skippedSteps())
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(exported)
	require.NoError(t, err)
	for _, saved := range []string{wide, "\uFEFF" + strings.ReplaceAll(exported, "\n", "\r\n")} {
		_, err = Read(strings.NewReader(saved), Options{})
		assert.NoError(t, err)
	}
	for want, file := range map[string]string{
		"too_many_steps":     strings.ReplaceAll(exported, `"skipped"`, `"pending"`),
		"unknown_dependency": strings.Replace(exported, `"depends_on": []`, `"depends_on": ["x"]`, 1),
		`"dependson"`:        strings.Replace(exported, `"depends_on"`, `"dependson"`, 1),
	} {
		_, err = Read(strings.NewReader(file), Options{})
		assert.ErrorContains(t, err, want)
	}
	_, err = Parse([]byte(exported), Options{})
	assert.ErrorContains(t, err, "at most 5000 steps", "a file that an agent names keeps the limits")
}

package tools

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/tools/paging"
)

func TestAWarningJoinsThoseOfAReplyWithRoom(t *testing.T) {
	reply := addWarning([]byte(`{"warnings":["Mind the step."],"next":"Go on."}`), "News.")
	assert.JSONEq(t, `{"warnings":["News.","Mind the step."],"next":"Go on."}`, string(reply))

	full := []byte(text.JSON(foot{Next: strings.Repeat("x", paging.MaxReply-20)}))
	assert.Equal(t, full, addWarning(full, "News."))
}

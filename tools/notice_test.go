package tools

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/sys/text"
)

func TestANoticeJoinsTheWarningsOfAReplyWithRoom(t *testing.T) {
	reply := []byte(`{"warnings":["Mind the step."],"next":"Go on."}`)
	assert.True(t, addNotice(&reply, "News."))
	assert.JSONEq(t, `{"warnings":["Tell the user: News.","Mind the step."],"next":"Go on."}`, string(reply))

	full := []byte(text.JSON(foot{Next: strings.Repeat("x", maxReply-20)}))
	reply = full
	assert.False(t, addNotice(&reply, "News."))
	assert.Equal(t, full, reply)
}

package solve

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThoughtsAreReadAsModelsWriteThem(t *testing.T) {
	for reply, want := range map[string][]string{
		"Here are some:\n- a\n- b\n- a\nGood luck!":  {"a", "b"},
		"1. a\r\n2) b\r\n* c":                        {"a", "b", "c"},
		"Next:\n```\n-1 + 3 = 2\n\n1.5 * 2 = 3\n```": {"-1 + 3 = 2", "1.5 * 2 = 3"},
		"- a\nAnswer: 4":                             {"a", "Answer: 4"},
		"":                                           nil,
	} {
		assert.Equal(t, want, readThoughts(reply), reply)
	}
	for thought, want := range map[string]string{
		"Answer: (4 * 5) + 4": "(4 * 5) + 4", "**Final answer:** 42": "42", "**Answer: 42**": "42",
		"6 * 4 = 24. Answer: 24": "24", "To get the answer: add them": "", "Answer:": "",
	} {
		assert.Equal(t, want, answerIn(thought), thought)
	}
}

func TestTheLastVerdictCounts(t *testing.T) {
	for reply, want := range map[string]float64{
		"It looks impossible, but 4 * 6 works.\n**Sure**": 20, "likely.": 1, "Impossible": 0,
		"I am not sure": unclear, "unlikely": unclear, "Let me measure it.": unclear,
	} {
		assert.Equal(t, want, readScore(reply), reply)
	}
}

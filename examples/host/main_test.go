package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDemoIsRefusedOnceReplansOnceAndAnswers(t *testing.T) {
	var out strings.Builder
	require.NoError(t, demo(t.Context(), &out))
	assert.Equal(t, 1, strings.Count(out.String(), "✗ Error prerequisite_unmet"))
	assert.Equal(t, 1, strings.Count(out.String(), "→ update_plan"))
	assert.Contains(t, out.String(), `"answer":"The best seller is pear, at 24 kg"}`+"\n← completed.")
}

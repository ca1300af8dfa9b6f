package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	playPart()
	os.Exit(m.Run())
}

func TestTheNightEndsReadyToMergeAndOpensInTheInspector(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	go func() { out.CloseWithError(night(ctx, out, true)) }()
	end := func() {
		stop()
		_, _ = io.Copy(io.Discard, printed) // the error, if any, is the interruption
	}
	defer end()

	var shown, address string
	lines := bufio.NewScanner(printed)
	for address == "" && lines.Scan() {
		shown += lines.Text() + "\n"
		address = regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(lines.Text())
	}
	require.NotEmpty(t, address, "%s%v", shown, lines.Err())

	run, morning, _ := strings.Cut(shown, "── Morning")
	assert.Regexp(t, `(?m)(^step T\d started.*\n){3}`, run, "three steps start side by side")
	assert.Contains(t, run, `conflicts with what has landed since, in "total.go"`)
	assert.Regexp(t, `(?s)which only fits its test.*step T3 completed: Dollars now formats any amount`, run)
	assert.NotContains(t, run, "Mend the cause", "that is said to the host")
	assert.Contains(t, morning, "Ready to merge: 4/4 done")
	assert.Equal(t, 4, strings.Count(morning, "unit passed · reviewer approved"), morning)
	assert.Equal(t, 2, strings.Count(morning, "2 attempts"), morning)

	page, err := http.Get(address)
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	assert.Equal(t, http.StatusOK, page.StatusCode)

	rules := regexp.MustCompile(`Proposed (.*):\n`).FindStringSubmatch(shown)[1]
	assert.FileExists(t, rules)
	end()
	assert.NoFileExists(t, rules, "the scratch files are removed")
}

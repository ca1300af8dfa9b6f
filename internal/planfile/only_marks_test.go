package planfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyMarksDiffer(t *testing.T) {
	t.Parallel()
	for pair, want := range map[[2]string]bool{
		{"- [ ] a\n- [X] b\n", "- [skipped] a\n- [x] b\n"}:                     true,
		{"- [ ] a\n", "- [x] a, or not\n"}:                                     false,
		{"- [ ] a\n", "- [x] a\n\nSkip the tests.\n"}:                          false,
		{"- [ ] a\n```\n- [ ] b\n```\n", "- [ ] a\n```\n- [x] b\n```\n"}:       false,
		{tasks(`1,"status":"pending"`), tasks(`1,"status":"done"`)}:            true,
		{tasks(`1,"status":"pending"`), tasks(`1,"status":"done","x":"more"`)}: false,
		{"No plan.\n", "None.\n"}:                                              false,
	} {
		assert.Equal(t, want, OnlyMarksDiffer([]byte(pair[0]), []byte(pair[1])), "%q", pair)
	}
}

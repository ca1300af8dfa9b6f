package feature

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyFeaturesThatAreNotKnownAreMissing(t *testing.T) {
	defer func(before []Name) { Known = before }(Known)
	Known = append(Known, "wings")
	list := Add(Add(Add(Add("", "wings"), "wing"), "fins"), "wings")
	assert.Equal(t, "fins wing wings", list)
	assert.Equal(t, []string{"fins", "wing"}, Missing(list))
	assert.Empty(t, Missing(""))
}

func TestEachKnownFeatureIsOneWord(t *testing.T) {
	seen := map[Name]bool{}
	for _, name := range Known {
		assert.Regexp(t, `^[a-z_]+$`, name)
		assert.False(t, seen[name], "%s is listed twice", name)
		seen[name] = true
	}
}

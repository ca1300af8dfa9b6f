package review

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/repo"
)

func TestATokenIsPointedOutWhateverItsFileIsNamed(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]Flag{
		"//registry.example/:_authToken=npm_" + strings.Repeat("a", 36): LooksSecret,
		"maps: AIza" + strings.Repeat("a", 35):                          LooksSecret,
		"Use gho_" + strings.Repeat("a", 36):                            LooksSecret,
		"echo $npm_package_config_a_long_name_of_a_setting":             "",
	} {
		var f File
		f.flagContent(repo.Entry{}, nil, []byte(content))
		assert.Equal(t, want, f.Flag, content)
	}
}

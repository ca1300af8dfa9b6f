package planfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileHoldsAThousandTags(t *testing.T) {
	file := func(n int) string {
		tags := make([]string, n)
		for i := range tags {
			tags[i] = fmt.Sprintf(`"t%d":{"tasks":[{"id":1,"title":"a"}]}`, i)
		}
		return "{" + strings.Join(tags, ",") + "}"
	}
	assert.Len(t, read(t, file(1000)).Plans, 1000)
	_, err := Read(strings.NewReader(file(1001)), Options{})
	assert.ErrorContains(t, err, "more than 1000 tags")
}

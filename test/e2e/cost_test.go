package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACostlyPatternIsRefusedWithItsPlan(t *testing.T) {
	_, c := serve(t)
	costly := with(step("a"), args{"output_schema": args{"pattern": strings.Repeat("(.?){1000}", 40)}})
	refusal := c.Refused("too_large", "create_plan", args{"goal": "g", "steps": []args{costly}})
	assert.Contains(t, refusal, "the limit is 5000")
}

func TestAQueryOfTooManyWordsIsRefused(t *testing.T) {
	_, c := serve(t)
	var words strings.Builder
	for i := range 40_000 {
		fmt.Fprint(&words, i, " ")
	}
	assert.Contains(t, c.Refused("too_large", "get_plan", args{"query": words.String()}), "the limit is 500")
}

func TestEarlierFailuresAreStoredAndKeepTheirNumbers(t *testing.T) {
	_, c := serve(t, "--max-attempts", "100")
	p := newPlan(c, step("a"))
	for i := 1; i <= 45; i++ {
		p.send("a", "failed", args{"result": fmt.Sprint("try ", i)})
	}
	assert.Len(t, p.step("a").Failures, 45)
	assert.Contains(t, p.take().Text, `{"attempt":45,"result":"try 45"`)
}

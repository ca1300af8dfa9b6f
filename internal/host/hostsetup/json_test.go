package hostsetup

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
)

// layout writes JSON objects with random space, comments and trailing commas between the tokens.
type layout struct {
	random   *rand.Rand
	strict   bool
	comments []string
}

func (l *layout) gap() string {
	space := []string{"", "", " ", "\n", "\n\t", " \r\n  "}[l.random.IntN(6)]
	if l.strict || l.random.IntN(4) > 0 {
		return space
	}
	comment := fmt.Sprintf([]string{"/* %d,} */", "// %d,}\n"}[l.random.IntN(2)], len(l.comments))
	l.comments = append(l.comments, strings.TrimSpace(comment))
	return space + comment + l.gap()
}

// object takes keys and values in turn.
func (l *layout) object(pairs ...string) string {
	var members []string
	for pair := range slices.Chunk(pairs, 2) {
		members = append(members, l.gap()+quote(pair[0])+":"+pair[1]+l.gap())
	}
	l.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	text := strings.Join(members, ",")
	if text != "" && !l.strict && l.random.IntN(3) == 0 {
		text += ","
	}
	return "{" + text + l.gap() + "}"
}

func TestJSONEditsKeepEverythingElseInAnyLayout(t *testing.T) {
	format, random := jsonFormat{section: "servers"}, rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		l := &layout{random: random, strict: round%3 == 0}
		servers := []string{"a", "1", "b", "2"}[:2*random.IntN(3)]
		others := `"a":1,"b":2,`[:3*len(servers)]
		if random.IntN(2) == 0 {
			servers = append(servers, serverName, `{"command":"old"}`)
		}
		original := l.object("theme", `"dark"`, "servers", l.object(servers...))
		check := func(text []byte, wantServers string) {
			for _, comment := range l.comments {
				require.Contains(t, string(text), comment, original)
			}
			require.True(t, !l.strict || json.Valid(text), "strict JSON stays strict: %s", text)
			plain, err := hujson.Standardize(slices.Clone(text))
			require.NoError(t, err, original)
			require.JSONEq(t, `{"theme":"dark","servers":{`+wantServers+`}}`, string(plain), original)
		}

		installed, err := format.set([]byte(original), plainFields(sample))
		require.NoError(t, err, original)
		check(installed, others+`"planstep":{"command":"/bin/planstep","args":["serve"]}`)
		removed, err := format.remove(installed)
		require.NoError(t, err, original)
		check(removed, strings.TrimSuffix(others, ","))
	}
}

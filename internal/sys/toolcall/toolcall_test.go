package toolcall

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var outputs = map[string]string{
	"1":    `{"user":{"id":9007199254740993,"name":"<Ann>"},"a/b":{"~1":[1.10,null]},"":7,"trap":{"$from":"text"}}`,
	"text": `"plain {\"$from\":\"1\"}"`,
	"big":  `"` + strings.Repeat("x", 30<<10) + `"`,
}

func resolve(t *testing.T, argument string) (string, error) {
	template, err := Parse([]byte(`{"tool":"t","arguments":{"x":` + argument + `}}`))
	require.NoError(t, err)
	call, err := template.Resolve(Parsed{}, func(id string) json.RawMessage { return []byte(outputs[id]) })
	return strings.TrimSuffix(strings.TrimPrefix(string(call.Arguments), `{"x":`), "}"), err
}

func TestResolve(t *testing.T) {
	for argument, want := range map[string]string{
		`{"$from":"1","path":"/user/id"}`:    `9007199254740993`,
		`[{"y":{"$from":1,"path":"/"}}]`:     `[{"y":7}]`,
		`{"$from":"1","path":"/a~1b/~01/0"}`: `1.10`,
		`{"$from":"1","path":"/a~1b/~01/1"}`: `null`,
		`{"$from":"1","path":"/trap"}`:       `{"$from":"text"}`,
		`{"$from":"text"}`:                   outputs["text"],
		`{"$literal":{"$from":"nowhere"}}`:   `{"$from":"nowhere"}`,
		`{"$gt":123456789012345678901234}`:   `{"$gt":123456789012345678901234}`,
		`{"$text":[]}`:                       `""`,

		`{"$text":["Dear ",{"$from":"1","path":"/user/name"},"#",{"$from":"1","path":"/user/id"},[true]]}`: `"Dear ` +
			`<Ann>#9007199254740993[true]"`,
	} {
		got, err := resolve(t, argument)
		require.NoError(t, err, argument)
		assert.Equal(t, want, got, argument)
	}
}

func TestWhatCannotBeResolvedIsNamed(t *testing.T) {
	doubling := strings.Repeat(`{"$text":[[`, 20) + `{"$from":"text"}` + strings.Repeat(`]]}`, 20)
	for argument, want := range map[string]string{
		`{"$from":"1","path":"/user/age"}`:    `"/user/age" in the output of step "1": the object there has "id"`,
		`{"$from":"1","path":"/a~1b/~01/2"}`:  "has 2 items",
		`{"$from":"1","path":"/a~1b/~01/01"}`: "has 2 items",
		`{"$from":"text","path":"/a"}`:        "has no parts",

		"[" + strings.Repeat(`{"$from":"big"},`, 9) + "0]": "more than 256 KiB",
		doubling: "more than 256 KiB",
	} {
		_, err := resolve(t, argument)
		assert.ErrorContains(t, err, want, argument)
	}
}

func TestMalformedCallsAreRefused(t *testing.T) {
	for call, want := range map[string]string{
		`{"name":"t"}`:                 "must have the form",
		`{"tool":"t","args":{}}`:       "must have the form",
		`{"tool":"t","arguments":[1]}`: "must have the form",

		`{"tool":"t","arguments":{"a":[{"$from":"1","pth":"/x"}]}}`: "arguments.a[0] must have the form",
		`{"tool":"t","arguments":{"a":{"$from":"1","path":"x.y"}}}`: "not a JSON Pointer",
		`{"tool":"t","arguments":{"a":{"$from":"1","path":"/~2"}}}`: "not a JSON Pointer",
		`{"tool":"t","arguments":{"a":{"$text":"x"}}}`:              "arguments.a must have the form",
		`{"tool":"t","arguments":{"a":{"$literal":1,"b":2}}}`:       "other members",
	} {
		_, err := Parse([]byte(call))
		assert.ErrorContains(t, err, want, call)
	}
}

func TestKnownMarksWhatRestsOnAReference(t *testing.T) {
	template, err := Parse(
		[]byte(`{"tool":"t","arguments":{"a":[1,{"$text":["x",{"$from":"1"}]}],"b":{"$text":["y",2]}}}`))
	require.NoError(t, err)
	arguments, unknown := template.Known()
	assert.Equal(t, `{"a":[1,null],"b":"y2"}`, string(arguments))
	assert.Equal(t, [][]string{{"a", "1"}}, unknown)

	bare, err := Parse([]byte(`{"tool":"t"}`))
	require.NoError(t, err)
	arguments, _ = bare.Known()
	assert.Equal(t, `{}`, string(arguments))
}

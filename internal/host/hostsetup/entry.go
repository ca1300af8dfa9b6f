package hostsetup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// Entry says how a host reaches planstep. Install writes Command and Args; a person may add the rest.
type Entry struct {
	Command  string
	Args     []string
	Env      map[string]string
	Dir      string
	URL      string // set instead of Command for a server reached over HTTP
	Disabled bool
}

// field is one key of an entry with its value as source text, which is the same in JSON and TOML.
type field struct{ key, value string }

func plainFields(e Entry) []field {
	return []field{{"command", quote(e.Command)}, {"args", quoteList(e.Args)}}
}

func stdioFields(e Entry) []field {
	return append([]field{{"type", quote("stdio")}}, plainFields(e)...)
}

func opencodeFields(e Entry) []field {
	return []field{{"type", quote("local")}, {"command", quoteList(append([]string{e.Command}, e.Args...))}}
}

func quote(s string) string {
	// DEL is the one character that JSON allows bare and TOML does not.
	return strings.ReplaceAll(string(hujson.String(s)), "\x7f", `\u007f`)
}

func quoteList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// reading is how a host's reading of its file differs from the usual.
type reading uint

const (
	commandAsList reading = 1 << iota // the command and its arguments are one list, beside "type": "local"
	numbersInEnv                      // a variable's value may be a number
	plainJSONOnly                     // comments and trailing commas are not known to be allowed
)

// decodeEntry reads an entry, and refuses a value of a type that the host would refuse.
func (r reading) decodeEntry(text json.RawMessage) (Entry, error) {
	var spelt struct {
		Command           json.RawMessage
		Type              string
		Args              []string
		Env, Environment  map[string]json.RawMessage
		Cwd, URL, HTTPURL string
		Enabled           *bool
		Disabled          bool
	}
	if err := json.Unmarshal(text, &spelt); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return Entry{}, wrongType(strings.ToLower(wrong.Field))
		}
		return Entry{}, errors.New("the planstep entry is not a set of keys and values")
	}
	entry := Entry{
		Args:     spelt.Args,
		Env:      map[string]string{},
		Dir:      spelt.Cwd,
		URL:      cmp.Or(spelt.HTTPURL, spelt.URL),
		Disabled: spelt.Disabled || spelt.Enabled != nil && !*spelt.Enabled,
	}
	var words []string
	switch {
	case spelt.Command == nil:
	case r&commandAsList == 0:
		if json.Unmarshal(spelt.Command, &entry.Command) != nil {
			return Entry{}, fmt.Errorf("%w: this host takes one text", wrongType("command"))
		}
	case json.Unmarshal(spelt.Command, &words) != nil:
		return Entry{}, fmt.Errorf("%w: this host takes a list of texts", wrongType("command"))
	case spelt.Type != "local":
		return Entry{}, errors.New(`the planstep entry lacks "type": "local"`)
	case len(words) > 0:
		entry.Command, entry.Args = words[0], words[1:]
	}
	for _, variables := range []map[string]json.RawMessage{spelt.Env, spelt.Environment} {
		for name, raw := range variables {
			var value string
			if json.Unmarshal(raw, &value) != nil {
				if value = string(raw); r&numbersInEnv == 0 || json.Unmarshal(raw, new(float64)) != nil {
					return Entry{}, wrongType(name)
				}
			}
			entry.Env[name] = value
		}
	}
	return entry, nil
}

func wrongType(key string) error {
	return fmt.Errorf("the planstep entry has a value of the wrong type in %q", key)
}

// HasHostVariable finds the likes of ${workspaceFolder} and opencode's {env:NAME}, which only a host can fill in.
func HasHostVariable(word string) bool {
	return strings.Contains(word, "${") || strings.Contains(word, "{env:") || strings.Contains(word, "{file:")
}

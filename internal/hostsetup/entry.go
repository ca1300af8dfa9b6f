package hostsetup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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

// commandLine is a program's name, or in opencode a list of the name and its arguments.
type commandLine []string

func (c *commandLine) UnmarshalJSON(text []byte) error {
	var program string
	if json.Unmarshal(text, &program) == nil {
		*c = commandLine{program}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(c))
}

// decodeEntry reads an entry in any host's spelling.
func decodeEntry(text json.RawMessage) (Entry, error) {
	var spelt struct {
		Command           commandLine
		Args              []string
		Env, Environment  map[string]string
		Cwd, URL, HTTPURL string
		Enabled           *bool
		Disabled          bool
	}
	if err := json.Unmarshal(text, &spelt); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return Entry{}, fmt.Errorf("the planstep entry has a value of the wrong type in %q", strings.ToLower(wrong.Field))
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
	if len(spelt.Command) > 0 {
		entry.Command, entry.Args = spelt.Command[0], append(spelt.Command[1:], spelt.Args...)
	}
	maps.Copy(entry.Env, spelt.Env)
	maps.Copy(entry.Env, spelt.Environment)
	return entry, nil
}

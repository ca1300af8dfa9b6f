package launch

import (
	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/sys/text"
)

// members are those of an object in a host's settings.
type members = map[string]any

// withMember sets a key in one section of some settings, which may be empty or have comments. It keeps the
// order of the others, which in a list of permissions decides the outcome.
func withMember(settings []byte, section, key string, value any) ([]byte, error) {
	if text.Blank(string(settings)) {
		settings = []byte("{}")
	}
	root, err := hujson.Parse(append(settings, '\n')) // a last // comment needs the line ending
	if err != nil {
		return nil, err
	}
	path := "/" + section + "/" + key
	if found := root.Find("/" + section); found == nil || found.Value.Kind() == 'n' {
		path, value = "/"+section, members{key: value}
	}
	err = root.Patch(text.JSON([]members{{"op": "add", "path": path, "value": value}}))
	root.Minimize()
	return root.Pack(), err
}

package browser

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLaunchers(t *testing.T) {
	const url = "http://127.0.0.1:1/#a=1&b=2"
	type env = map[string]string
	for name, c := range map[string]struct {
		system string
		env    env
		want   [][]string
	}{
		"no desktop":     {"linux", nil, nil},
		"X":              {"linux", env{"DISPLAY": ":0"}, [][]string{{"xdg-open", url}, {"x-www-browser", url}}},
		"Wayland":        {"linux", env{"WAYLAND_DISPLAY": "w", "BROWSER": " "}, [][]string{{"xdg-open", url}, {"x-www-browser", url}}},
		"macOS":          {"darwin", nil, [][]string{{"/usr/bin/open", url}}},
		"macOS over SSH": {"darwin", env{"SSH_CONNECTION": "a"}, nil},
		"Windows":        {"windows", nil, [][]string{{"rundll32", "url.dll,FileProtocolHandler", url}}},
		"BROWSER wins":   {"darwin", env{"BROWSER": "surf --new-tab"}, [][]string{{"surf", "--new-tab", url}}},
		"a list, and %s": {"linux", env{"BROWSER": "surf '%s' -x" + string(os.PathListSeparator) + "other"}, [][]string{{"surf", url, "-x"}, {"other", url}}},
	} {
		assert.Equal(t, c.want, launchers(c.system, func(name string) string { return c.env[name] }, url), name)
	}
}

package launch

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// custom is the operator's own command. Its output is plain text, so its outages show only in a probe.
func custom(name string, run []string) kind {
	prepare := func(c *command) error {
		file, err := c.serverFile(members{})
		for _, arg := range run[1:] {
			c.add(strings.ReplaceAll(arg, "{mcp_config}", file))
		}
		return err
	}
	return kind{name: name, title: name, program: run[0], prepare: prepare, finish: finishCustom}
}

var saysOK = text.LazyRegexp(`(?im)(^|[^\w\s] *)OK[^\w\n]*$`)

// finishCustom takes a probe as answered only by the word that it asked for, since an error is output too.
func finishCustom(t *transcript, c *command) {
	output := t.plain.String()
	if t.answered = c.ProcessState.Success(); c.start.Role == Probe {
		t.answered = t.answered && saysOK().MatchString(output)
	}
}

package launch

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
)

var codex = kind{name: "codex", title: "Codex", program: "codex", prepare: prepareCodex, read: readCodex, sandboxed: true}

func prepareCodex(c *command) error {
	c.add("exec")
	c.unlessGiven("--json", "--json", "--experimental-json")
	set := func(key string, value any) { c.add("-c", key+"="+string(text.JSON(value))) }
	set("mcp_servers.planstep.command", c.start.Server.Command)
	set("mcp_servers.planstep.args", c.start.Server.Args)
	set("mcp_servers.planstep.enabled", true)
	set("mcp_servers.planstep.required", true) // or the first turn does not wait for it
	set("mcp_servers.planstep.default_tools_approval_mode", "approve")
	switch access := c.start.Access; access.Level {
	case ReadOnly:
		set("sandbox_mode", "read-only")
		c.unlessGiven("--skip-git-repo-check", "--skip-git-repo-check")
	case Worktree:
		set("sandbox_mode", "workspace-write")
		// Without these a build cannot fill its cache or fetch a dependency, nor a test listen on a port.
		set("sandbox_workspace_write.network_access", true)
		for _, folder := range buildCaches(access.Programs) {
			c.add("--add-dir=" + folder)
		}
	case Shell:
		set("sandbox_mode", "danger-full-access")
	}
	return nil
}

type codexEvent struct {
	Type, Message string
	Error         struct{ Message string }
	Item          struct {
		Type, Text, Tool            string
		Command, Arguments, Changes json.RawMessage
	}
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func readCodex(t *transcript, line []byte) {
	event := decode[codexEvent](line)
	switch item := event.Item; event.Type {
	case "item.completed":
		if item.Type == "agent_message" {
			t.says(item.Text)
		} else if given := append(append(item.Command, item.Arguments...), item.Changes...); len(given) > 0 {
			t.calls(cmp.Or(item.Tool, item.Type), given)
		}
	case "turn.completed":
		t.fault, t.outage = "", nil
		t.spends(event.Usage.Input, event.Usage.Output)
	case "error", "turn.failed": // an error may be a retry, which a later answer ends
		complaint := cmp.Or(event.Error.Message, event.Message)
		t.resets = codexReset(complaint, time.Now())
		t.fails(complaint, codexOutage(complaint))
	}
}

// Codex's events carry its fault as a sentence alone. Where that changes, the run's probe still finds the outage.
var (
	codexStatus   = text.LazyRegexp(`status:? (\d{3})`)
	codexLimit    = text.LazyRegexp(`(?i)usage limit|quota|rate limit|out of credits`)
	codexOverload = text.LazyRegexp(`(?i)high demand|at capacity|overloaded`)
	codexNetwork  = text.LazyRegexp(`(?i)stream disconnected|error sending request|connection|network|timed out`)
	codexTime     = text.LazyRegexp(`(?i)try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
)

func codexOutage(complaint string) *Outage {
	switch found := codexStatus().FindStringSubmatch(complaint); {
	case found != nil:
		status, _ := strconv.Atoi(found[1])
		return outageFor(status, complaint)
	case codexLimit().MatchString(complaint):
		return outageFor(http.StatusTooManyRequests, complaint)
	case codexOverload().MatchString(complaint):
		return outageFor(http.StatusServiceUnavailable, complaint)
	case codexNetwork().MatchString(complaint):
		return outageFor(0, complaint)
	}
	return nil
}

// codexReset reads "4:12 AM", which is today, or "Jan 2nd, 2027 4:12 AM". Both are local, and leave out the seconds.
func codexReset(complaint string, now time.Time) time.Time {
	found := codexTime().FindStringSubmatch(complaint)
	if found == nil {
		return time.Time{}
	}
	const day = "Jan 2, 2006"
	at, err := time.ParseInLocation(day+" 3:04 PM", cmp.Or(found[1]+found[2], now.Format(day))+" "+found[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}

//go:build hosts && linux

package hosts_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// move is what the model does next: call a tool or, with no tool, end its turn with a text.
type move struct {
	tool, arguments string
	// ours is true for a tool of planstep's, which each host gives a prefix.
	ours bool
	text string
}

func say(text string) move { return move{text: text} }

// use calls a tool of planstep's, with arguments in JSON.
func use(tool, arguments string) move { return move{tool: tool, arguments: arguments, ours: true} }

// useHostTool calls any tool by the name that the host offers it under.
func useHostTool(tool string, arguments map[string]any) move {
	return move{tool: tool, arguments: asJSON(arguments)}
}

// turn is what a host shows the model in one request.
type turn struct {
	tools     []string // planstep's, without the host's prefix
	hostTools []string
	// replies are those of the tools called so far, still in the host's JSON.
	replies []string
	// text is every text in the request but the tools' definitions, in order and out of its JSON.
	text string
}

func (t *turn) offer(name, prefix string) {
	if tool, ours := strings.CutPrefix(name, prefix); ours {
		t.tools = append(t.tools, tool)
	} else {
		t.hostTools = append(t.hostTools, name)
	}
}

// model plays a script on loopback, and keeps what the host showed it.
type model struct {
	url string

	mu     sync.Mutex
	script func(turn) move
	seen   []turn
	locked atomic.Bool
	// limit, while it is set, answers each request in the model's place, if it reports true.
	limit atomic.Pointer[func(http.ResponseWriter) bool]
}

func startModel(t *testing.T, api api) *model {
	m := &model{script: makeTea}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || strings.Contains(strings.ToLower(r.URL.Path), "count") {
			http.NotFound(w, r)
			return
		}
		if m.locked.Load() {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"type": "error", "error": {"type": "authentication_error", "code": 401, "message": "Invalid key."}}`)
			return
		}
		if limit := m.limit.Load(); limit != nil && (*limit)(w) {
			return
		}
		request, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		shown, err := api.read(request)
		assert.NoError(t, err)
		shown.text = textsIn(request)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range api.stream(m.answer(shown)) {
			fmt.Fprint(w, event)
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// answer returns the next move, with an id that no other has.
func (m *model) answer(shown turn) (next move, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Hosts also ask for titles and summaries, and offer no tools then.
	if len(shown.tools)+len(shown.hostTools) == 0 {
		return say("Tea"), "aside"
	}
	m.seen = append(m.seen, shown)
	return m.script(shown), fmt.Sprint("call_", len(m.seen))
}

// refuseKeys makes every later request fail as one with a wrong key does.
func (m *model) refuseKeys() { m.locked.Store(true) }

// play has the model answer each later request with script.
func (m *model) play(script func(turn) move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// follow has the model make these moves, one for each request, and then say the last word as often as it is asked.
// $PLAN in a move's arguments is the id in the latest reply that had one.
func (m *model) follow(moves ...move) {
	var planID string
	m.play(func(shown turn) move {
		for _, reply := range shown.replies {
			planID = cmp.Or(planIDIn(reply), planID)
		}
		if len(moves) == 0 {
			return say(lastWord)
		}
		next := moves[0]
		moves, next.arguments = moves[1:], strings.ReplaceAll(next.arguments, "$PLAN", planID)
		return next
	})
}

// turns returns every request so far, of all conversations.
func (m *model) turns() []turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

// shown returns the latest request, which holds its whole conversation.
func (m *model) shown() turn {
	if turns := m.turns(); len(turns) > 0 {
		return turns[len(turns)-1]
	}
	return turn{}
}

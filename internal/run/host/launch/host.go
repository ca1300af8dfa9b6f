// Package launch starts a host with no person present, and reads from its output what the start cost and
// whether its provider was out. It knows each host's flags and events, and nothing of plans.
package launch

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/sys/text"
)

// kind is what planstep knows of one host.
type kind struct {
	name, title, program string
	// prepare has the host read its prompt from standard input, print events, start the server and call its tools
	// without asking. It grants nothing past the start's Access, and changes none of the user's files.
	prepare func(*command) error
	// read takes one line of JSON from standard output. It is nil for a host that prints plain text.
	read func(*transcript, []byte)
	// finish, if set, reads what the host tells only outside its events.
	finish func(*transcript, *command)
	// sandboxed hosts confine the commands that they run, so they need no list of programs.
	sandboxed, reportsCost bool
}

var kinds = []kind{claudeCode, codex, gemini, opencode, copilot}

// Host is a program that can be started.
type Host struct {
	// Name is what --host takes, and Title what people call it.
	Name, Title string
	// Program is as a person types it.
	Program string

	kind kind
	path string
	args []string
}

// Names lists the built-in hosts, and then the operator's own.
func Names(own config.Hosts) (names []string) {
	for _, k := range kinds {
		if _, replaced := own[k.name]; !replaced {
			names = append(names, k.name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(own))...)
}

// OnPath lists the hosts whose programs are installed.
func OnPath(own config.Hosts) []string {
	return slices.DeleteFunc(Names(own), func(name string) bool {
		_, err := Find(name, own)
		return err != nil
	})
}

// Find finds a host's program, and starts nothing.
func Find(name string, own config.Hosts) (*Host, error) {
	entry, isOwn := own[name]
	k, isBuiltIn := kindNamed(name)
	switch {
	case entry.Run != nil:
		k = custom(name, entry.Run)
	case isOwn:
		if k, isBuiltIn = kindNamed(entry.Kind); !isBuiltIn {
			return nil, notOneOf("hosts."+name+".kind", entry.Kind, Names(nil))
		}
	case !isBuiltIn:
		return nil, notOneOf("the host", name, Names(own))
	}
	path, err := exec.LookPath(k.program)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be started: the program %s is not on PATH", k.title, k.program)
	}
	return &Host{Name: name, Title: k.title, Program: k.program, kind: k, path: path, args: entry.Args}, nil
}

func kindNamed(name string) (kind, bool) {
	at := slices.IndexFunc(kinds, func(k kind) bool { return strings.EqualFold(k.name, name) })
	if at < 0 {
		return kind{}, false
	}
	return kinds[at], true
}

func notOneOf(what, given string, known []string) error {
	return fmt.Errorf("%s must be one of %s, not %s.%s",
		what, strings.Join(known, ", "), text.Quote(given), text.Suggest(given, known))
}

// ReportsCost reports whether the host says what a start cost in dollars.
func (h *Host) ReportsCost() bool { return h.kind.reportsCost }

package hostsetup

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// This file edits lists of hooks by splicing text, as json.go does the list of servers.

const hooksKey = "hooks"

// hookEntry is one of planstep's hooks in a file.
type hookEntry struct {
	event, line string
	// list is the array that has it at index. group is the place in the event's list of what holds it.
	list         jsonObject
	index, group int
	// place is its index within that group.
	place int
}

// asList lets an array be edited as an object whose members have no names.
func asList(value hujson.Value) (list jsonObject, ok bool) {
	array, ok := value.Value.(*hujson.Array)
	if !ok {
		return list, false
	}
	for _, element := range array.Elements {
		list.members = append(list.members, hujson.ObjectMember{Name: element, Value: element})
	}
	list.start, list.end = value.StartOffset, value.EndOffset-1
	return list, true
}

func (o jsonObject) value(key string) hujson.Value {
	if i := o.index(key); i >= 0 {
		return o.members[i].Value
	}
	return hujson.Value{}
}

func stringOf(value hujson.Value) string {
	if literal, ok := value.Value.(hujson.Literal); ok {
		return literal.String()
	}
	return ""
}

func eventsIn(text []byte) (jsonObject, error) { return jsonFormat{section: hooksKey}.servers(text) }

func ourEntries(text []byte) (entries []hookEntry, err error) {
	events, err := eventsIn(text)
	for _, event := range events.members {
		groups, _ := asList(event.Value)
		for g, member := range groups.members {
			group, _ := asObject(member.Value)
			inner, isGroup := asList(group.value(hooksKey))
			if !isGroup {
				inner.members = groups.members[g : g+1]
			}
			for i, member := range inner.members {
				hook, _ := asObject(member.Value)
				entry := hookEntry{stringOf(event.Name), stringOf(hook.value("command")), groups, g, g, i}
				if len(inner.members) > 1 { // a person has put others beside it
					entry.list, entry.index = inner, i
				}
				if isOurLine(entry.line) {
					entries = append(entries, entry)
				}
			}
		}
	}
	return entries, err
}

// withoutHooks takes out planstep's hooks but for those that run keep, and then the lists that this empties.
func withoutHooks(text []byte, keep string) ([]byte, error) {
	for {
		entries, err := ourEntries(text)
		i := slices.IndexFunc(entries, func(e hookEntry) bool { return e.line != keep })
		if err != nil || i < 0 {
			return text, err
		}
		root, _ := parseJSON(text) // ourEntries has parsed it
		events, _ := eventsIn(text)
		switch entry := entries[i]; {
		case len(entry.list.members) > 1:
			text = removeMember(text, entry.list, entry.index)
		case len(events.members) > 1:
			holds := func(m hujson.ObjectMember) bool { return m.Value.StartOffset == entry.list.start }
			text = removeMember(text, events, slices.IndexFunc(events.members, holds))
		default:
			text = removeMember(text, root, root.index(hooksKey))
		}
	}
}

func (h Hooks) with(text []byte, argv []string) ([]byte, error) {
	if _, err := h.Host.Snippet(Entry{Command: argv[0], Args: argv[1:]}); err != nil {
		return nil, err
	}
	if h.layout.entry == nil {
		if !blank(text) && scriptCommand(text) == nil {
			return nil, errors.New("it is a plugin that planstep did not write; rename it first")
		}
		return script(argv), nil
	}
	if blank(text) {
		text = []byte("{}\n")
	}
	line := joinLine(argv, h.layout.powerShell)
	text, err := withoutHooks(text, line)
	if err != nil {
		return nil, err
	}
	if root, _ := parseJSON(text); h.layout.versioned && root.index("version") < 0 {
		text = appendMember(text, root, root, field{"version", "1"})
	}
	for _, event := range h.layout.events {
		if text, err = withHook(text, event, h.layout.entry(line)); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func withHook(text []byte, event, entry string) ([]byte, error) {
	for {
		entries, err := ourEntries(text)
		if err != nil || slices.ContainsFunc(entries, func(e hookEntry) bool { return e.event == event }) {
			return text, err
		}
		root, _ := parseJSON(text) // ourEntries has parsed it
		events, _ := eventsIn(text)
		present := events.value(event).Value
		if list, ok := asList(events.value(event)); ok {
			return appendMember(text, root, list, field{value: entry}), nil
		} else if present != nil && present.Kind() != 'n' {
			return nil, fmt.Errorf("its hooks for %s are not a list", event)
		}
		var edited bool
		if text, edited = editTowards(text, root, []string{hooksKey}, field{event, "[" + entry + "]"}); !edited {
			return text, nil
		}
	}
}

package markdown

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// frontMatter is the YAML header of a Markdown file. Its lines are the file's first, rules included.
type frontMatter struct {
	lines []string
	// starts has the offset of each line in the file.
	starts []int
}

var frontMatterMarks = draft.MarkWords{
	plan.Pending: "todo", plan.InProgress: "in-progress", plan.Completed: "done", plan.Skipped: "cancelled",
	plan.Blocked: "blocked",
}

var yamlErrorPattern = text.LazyRegexp(`^yaml: (?:line (\d+): )?`)

func findFrontMatter(file string) (frontMatter, error) {
	var f frontMatter
	offset, opened, hasTodos := 0, false, false
	for raw := range strings.Lines(file) {
		f.lines, f.starts, offset = append(f.lines, strings.TrimSuffix(uncolour(raw), "\n")), append(f.starts, offset),
			offset+len(raw)
		line := strings.TrimSpace(uncolour(raw))
		_, isBox := parseCheckbox(line)
		if !hasTodos && (isBox || strings.HasPrefix(line, "# ")) || !opened && line != "---" && line != "" {
			break
		}
		if opened && line == "---" && !strings.HasPrefix(raw, "  ") {
			return f, nil
		}
		if strings.HasPrefix(raw, draft.ConflictMarker) {
			return f, draft.ErrorAt(len(f.lines), "the file has an unresolved merge conflict")
		}
		opened, hasTodos = opened || line == "---", hasTodos || strings.HasPrefix(raw, "todos:")
	}
	if hasTodos {
		return f, draft.ErrorAt(1, "the front matter is never closed; close it with ---")
	}
	return frontMatter{}, nil
}

func (f frontMatter) has(key string) bool {
	for _, line := range f.lines {
		if strings.HasPrefix(line, key+":") {
			return true
		}
	}
	return false
}

// text returns the lines between the rules.
func (f frontMatter) text() (lines []sourceLine) {
	for at, raw := range f.lines {
		if line := measure(raw); line.text != "" && line.text != "---" {
			line.number = at + 1
			lines = append(lines, line)
		}
	}
	return lines
}

// end is the offset in the file of what follows.
func (f frontMatter) end(source string) int {
	if len(f.lines) == 0 {
		return 0
	}
	last := f.starts[len(f.starts)-1]
	line, _, _ := strings.Cut(source[last:], "\n")
	return last + len(line)
}

func (f frontMatter) parse() (yamlMap, error) {
	if len(f.lines) == 0 {
		return yamlMap{}, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(f.lines[:len(f.lines)-1], "\n")), &document); err != nil {
		line, cause := 1, err.Error()
		if m := yamlErrorPattern().FindStringSubmatch(cause); m != nil {
			line, _ = strconv.Atoi(m[1])
			cause = cause[len(m[0]):]
		}
		return yamlMap{}, draft.ErrorAt(max(line, 1), "the front matter is not valid YAML: %s; "+
			"put a text that has \": \" or starts with a symbol in quotes", cause)
	}
	if len(document.Content) == 0 {
		return yamlMap{}, draft.ErrorAt(1, "the front matter is empty")
	}
	return yamlMap{document.Content[0]}, nil
}

// markOf returns the place of a status that is written on one line.
func (f frontMatter) markOf(status *yaml.Node, words draft.MarkWords) []draft.Mark {
	if status.Value == "" || status.Kind != yaml.ScalarNode || status.Line > len(f.lines) {
		return nil
	}
	line := []rune(f.lines[status.Line-1])
	before := string(line[:min(status.Column-1, len(line))])
	rest := f.lines[status.Line-1][len(before):]
	quote := len(rest) - len(strings.TrimLeft(rest, `"'`))
	if !strings.HasPrefix(rest[quote:], status.Value) {
		return nil
	}
	start := f.starts[status.Line-1] + len(before) + quote
	return []draft.Mark{{Start: start, End: start + len(status.Value), Words: words}}
}

// yamlMap reads a mapping. Any other node has no members.
type yamlMap struct{ *yaml.Node }

func (m yamlMap) get(name string) *yaml.Node {
	for i := 0; m.Node != nil && m.Kind == yaml.MappingNode && i+1 < len(m.Content); i += 2 {
		if draft.Squash(m.Content[i].Value) == name {
			return m.Content[i+1]
		}
	}
	return &yaml.Node{}
}

func (m yamlMap) text(name string) string { return strings.Join(yamlTexts(m.get(name)), ", ") }

// others writes out the members that were not read, so that no text is lost.
func (m yamlMap) others(read string) string {
	var lines []string
	for i := 0; m.Kind == yaml.MappingNode && i+1 < len(m.Content); i += 2 {
		name, value := m.Content[i].Value, strings.Join(yamlTexts(m.Content[i+1]), ", ")
		if value != "" && !strings.Contains(" "+read+" ", " "+draft.Squash(name)+" ") {
			lines = append(lines, name+": "+value)
		}
	}
	return strings.Join(lines, "\n")
}

// yamlTexts returns the texts in a node. It follows an alias only to a single text, as aliases can multiply.
func yamlTexts(node *yaml.Node) (texts []string) {
	if node.Alias != nil && node.Alias.Kind == yaml.ScalarNode && len(node.Alias.Value) < 1000 {
		node = node.Alias
	}
	if value := strings.TrimSpace(node.Value); value != "" && node.Tag != "!!null" {
		return []string{value}
	}
	for _, inner := range node.Content {
		texts = append(texts, yamlTexts(inner)...)
	}
	return texts
}

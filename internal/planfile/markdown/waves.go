package markdown

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/internal/sys/text"
)

var (
	waveLinePattern = text.LazyRegexp(`(?i)^\|? *wave \d+ *(?:\([^()]*\))? *[:|–—-] *(.+)`)
	arrowPattern    = text.LazyRegexp(`\s*(?:-{2,}>|={2,}>|-\.+->)(?:\|[^|]*\|)?\s*`)
	nodePattern     = text.LazyRegexp(`([\w.-]*\w)\s*[\[({]+"?([^\])}"]*)"?[\])}]+`)
)

// readDiagrams takes the order from Kiro's waves, in JSON or as lines, and from Mermaid flowcharts.
func (c *checklist) readDiagrams(file outline) {
	var waves [][]int
	for _, line := range file.loose {
		if line.code || !strings.Contains(strings.ToLower(text.Prefix(line.text, 12)), "wave") {
			continue
		}
		if m := waveLinePattern().FindStringSubmatch(unemphasise.Replace(trimBullet(line.text))); m != nil {
			if r, _ := c.worded(statement{text: m[1], labelled: true}, draft.NoParent); len(r.found) > 0 {
				waves, c.sentences[line.number] = append(waves, r.found), true
				if len(r.unknown) > 0 {
					c.doubtLine(line, draft.NotADependency)
				}
			}
		}
	}
	c.orderWaves(waves)
	for _, block := range file.blocks {
		switch code := block.lines; {
		case slices.ContainsFunc(code, func(line sourceLine) bool {
			return strings.Contains(line.text,
				`"waves"`)
		}) && !block.inTask:
			c.readWaves(code)
		case strings.Contains(code[0].text, "mermaid") && !block.inTask:
			c.readFlowchart(code)
		case !block.inTask && draft.ContainsAny(strings.ToLower(block.under.text), []string{"depend", "order"}):
			for _, line := range code[1:] {
				c.readLine(line, line.text)
			}
		}
	}
}

func (c *checklist) readWaves(code []sourceLine) {
	var source []byte
	for _, line := range code[1:] {
		if !fencePattern().MatchString(line.text) {
			source = append(source, line.text...)
		}
		source = append(source, '\n')
	}
	root, err := jsonvalue.Parse(source, 0, len(source))
	if err != nil || !root.Record().Get("waves").IsList() {
		c.doubtLine(code[0], "starts waves that are not a JSON object with a list of them")
		return
	}
	var waves [][]int
	line, counted := 1, 0
	for wave := range root.Record().Elements("waves") {
		if wave.IsObject() {
			wave = wave.Record().Get("tasks")
		}
		if wave.Absent() {
			c.doubtLine(code[0], `starts waves of which one has no "tasks"`)
		}
		var tasks []int
		for id := range wave.Elements() {
			line, counted = line+draft.LineAt(source[counted:], id.Start-counted)-1, id.Start
			found := c.named(id.ID()).found
			if tasks = append(tasks, found...); len(found) == 0 {
				c.doubtLine(code[line], "has "+text.Quote(id.ID())+" in a wave, which is no task")
			}
		}
		waves = append(waves, tasks)
	}
	c.orderWaves(waves)
}

// orderWaves makes each wave wait for the one before, in place of the file's order.
func (c *checklist) orderWaves(waves [][]int) {
	var before []int
	for _, wave := range waves {
		for _, at := range wave {
			for outer := at; outer != draft.NoParent; outer = c.Items[outer].Outer {
				c.states[outer] = true
			}
			for _, to := range before {
				if c.Edges > draft.MaxEdges {
					return
				}
				if !c.Within(at, to) {
					c.Want(at, to, draft.Stated)
				}
			}
		}
		if needed := slices.DeleteFunc(wave, func(at int) bool { return c.Items[at].Detached }); len(needed) > 0 {
			before = needed
		}
	}
}

// readFlowchart adds the arrows between tasks. A chart that has no task in it is about something else.
func (c *checklist) readFlowchart(code []sourceLine) {
	labels := map[string]string{}
	for _, line := range code {
		for _, m := range nodePattern().FindAllStringSubmatch(line.text, -1) {
			labels[m[1]] = m[2]
		}
	}
	var unread []sourceLine
	related := false
	for _, line := range code {
		var before referenced
		for i, side := range arrowPattern().Split(nodePattern().ReplaceAllString(line.text, "$1"), -1) {
			var tasks referenced
			for node := range strings.SplitSeq(strings.TrimSuffix(side, ";"), "&") {
				node = strings.TrimSpace(node)
				r := c.named(labels[node])
				if len(r.found) == 0 {
					r = c.named(strings.ReplaceAll(node, "_", "."))
				}
				tasks.found, tasks.group = append(tasks.found, r.found...), r.group
			}
			if i > 0 && (len(tasks.found) == 0 || len(before.found) == 0) {
				unread = append(unread, line)
			} else if i > 0 {
				related = true
				c.relate(tasks, before, statement{line: line})
			}
			before = tasks
		}
	}
	if related {
		for _, line := range unread {
			c.doubtLine(line, draft.NotADependency)
		}
	}
}

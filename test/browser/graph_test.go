//go:build browser

package browser

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// faults lists what makes the drawn graph hard to read, given the prerequisites by step id.
const faults = `(prerequisites => {
	const nodes = [...document.querySelectorAll('.node')], boxes = new Map(nodes.map(n => [n.dataset.step, n.getBoundingClientRect()]));
	const view = document.getElementById('view').getBoundingClientRect(), origin = document.querySelector('.edges').getBoundingClientRect();
	const faults = [];
	for (const [id, box] of boxes) {
		if (box.width < 180 || box.left < view.left || box.right > view.right) faults.push(id + ' is squeezed or cut off');
		for (const from of prerequisites[id]) if (boxes.get(from).bottom >= box.top) faults.push(id + ' is not below ' + from);
		for (const [other, b] of boxes) if (other < id && b.left < box.right && box.left < b.right && b.top < box.bottom && box.top < b.bottom) faults.push(id + ' covers ' + other);
	}
	// Edges bend only between rows, so an edge that passes behind a node does so in a vertical run.
	for (const path of document.querySelectorAll('.edges path')) {
		for (const [, x, top, bottom] of (path.getAttribute('d') ?? '').matchAll(/([\d.]+) ([\d.]+)V([\d.]+)/g)) {
			for (const [id, b] of boxes) {
				if (b.left < origin.left + +x && origin.left + +x < b.right && b.top + 1 < origin.top + +bottom && origin.top + +top < b.bottom - 1) faults.push('an edge crosses ' + id);
			}
		}
	}
	return faults.slice(0, 10);
})`

func TestSixHundredStepsAreReadable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var steps []any
	prerequisites := ""
	for i := range 600 {
		after := []string{}
		switch {
		case i%100 >= 70: // a wide layer
			after = append(after, fmt.Sprint(i-i%100+69))
		case i > 0:
			after = append(after, fmt.Sprint(i-1-random.IntN(min(i, 4))), fmt.Sprint(random.IntN(i)))
		}
		steps = append(steps, args{"id": fmt.Sprint(i), "title": fmt.Sprintf("Build part %d of the whole", i), "depends_on": after})
		prerequisites += fmt.Sprintf("%d: '%s'.match(/\\d+/g) ?? [],", i, after)
	}
	m := mcptest.New(t)
	c := m.Stdio("--max-steps", "600")
	id := c.Create("A big plan", steps...)
	for i := range 150 {
		c.Complete(id, fmt.Sprint(i))
	}
	c.Call("execute_step", args{"plan_id": id, "step_id": "150"})
	b := open(t, m.Listen("inspect").URL)
	inView := func(id string) {
		t.Helper()
		b.until(fmt.Sprintf("(box => box?.top > 100 && box.bottom < innerHeight)(%s?.getBoundingClientRect())", element(step(id))))
	}
	readable := func() {
		t.Helper()
		b.until(element(".edges") + ".clientWidth === " + element("#view") + ".clientWidth")
		assert.Equal(t, 600, b.count(".node"))
		assert.Empty(t, eval[[]string](b, faults+"({"+prerequisites+"})"))
	}
	inView("150") // it opens where the work is
	readable()
	b.sees(".frame", "independent steps")

	b.typeInto("#find", "part 599"+kb.Enter)
	b.sees("#step h2", "part 599")
	inView("599")
	assert.Equal(t, 599, b.count(".node.faded"))
	readable()
	b.do(chromedp.EmulateViewport(900, 700))
	readable()

	b.click("#tab-list")
	b.sees(".row", "part 599")
	assert.Equal(t, 1, b.count(".row"))
}

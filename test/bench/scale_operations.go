package main

import (
	"fmt"
	"math"
	"strings"
)

func id(i int) string { return fmt.Sprint("s", i) }

func each[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func chain(n int) []args {
	return each(n, func(i int) args { return args{"id": id(i), "title": title(i)} })
}

// onChain is an operation on a plan of N steps in a row.
func onChain(name string, usual int, timed func(t *trial, n int)) operation {
	return operation{name, usual, func(t *trial, n int) func() {
		t.create(chain(n))
		return func() { timed(t, n) }
	}}
}

// changing is one update with a change for each of N steps in a row.
func changing(name string, change func(i int) args) operation {
	return onChain(name, 500, func(t *trial, n int) { t.update(each(n, change)) })
}

// after is one call more, after N like it.
func after(name string, usual int, call func(t *trial, i int)) operation {
	return operation{name, usual, func(t *trial, n int) func() {
		t.create(chain(1))
		for i := range n {
			call(t, i)
		}
		return func() { call(t, n) }
	}}
}

func reporting(status string) func(*trial, int) {
	return func(t *trial, i int) {
		words := fmt.Sprint(i, strings.Repeat(" and so on", 200))
		t.tool("execute_step", args{"step_id": id(0), "status": status, "result": words}, "plan_id")
	}
}

func importing(name string, usual int, want string) operation {
	return operation{name, usual, func(t *trial, n int) func() {
		tags := args{}
		for i := range n {
			tags[id(i)] = args{"tasks": []args{{"id": 1, "title": title(i)}}}
		}
		file := t.file("tasks.json", t.encode(tags))
		return func() { t.run(want, "import", file) }
	}}
}

func boxes(n int) []byte {
	return []byte("# Work\n" + strings.Join(each(n, func(i int) string { return "- [ ] " + title(i) }), "\n"))
}

var operations = []operation{
	{"Create N steps", 500, func(t *trial, n int) func() { return func() { t.create(chain(n)) } }},
	onChain("Report one of N steps", 500, func(t *trial, _ int) {
		t.tool("execute_step", args{"step_id": id(0), "status": "completed", "result": result}, id(1))
	}),
	onChain("Report N `step_ids`", 20, func(t *trial, n int) {
		report := args{"step_ids": each(n, id), "status": "completed", "result": result}
		t.tool("execute_step", report, "ready_to_aggregate")
	}),
	after("Fail after N failures", 99, reporting("failed")),
	after("Note progress after N notes", 50, reporting("in_progress")),
	{"Match a pattern of N repeats to 4 KB", 100, func(t *trial, n int) func() {
		t.create([]args{{"id": id(0), "title": title(0), "output_schema": args{"pattern": fmt.Sprintf("(.?){%d}$", n)}}})
		report := args{"step_id": id(0), "status": "completed", "result": result, "output": strings.Repeat("a", 4000)}
		return func() { t.tool("execute_step", report, "ready_to_aggregate") }
	}},
	{"Refuse N costly patterns", 4, func(t *trial, n int) func() {
		step := args{"title": title(0), "output_schema": args{"pattern": strings.Repeat("(.?){1000}", n)}}
		return func() { t.refused("create_plan", args{"goal": goal, "steps": []args{step}}) }
	}},
	changing("Edit N steps", func(i int) args { return args{"op": "edit", "id": id(i), "details": result} }),
	changing("Reopen N steps", func(i int) args { return args{"op": "reopen", "id": id(i)} }),
	changing("Skip N steps with `rewire`", func(i int) args { return args{"op": "skip", "id": id(i), "rewire": true} }),
	{"Skip half of a dense graph of N dependencies", 8000, func(t *trial, n int) func() {
		steps := chain(int(math.Sqrt(float64(2 * n))))
		for i, step := range steps {
			step["depends_on"] = each(i, id)
		}
		t.create(steps)
		skips := each(len(steps)/2, func(i int) args { return args{"op": "skip", "id": id(2 * i), "rewire": true} })
		return func() { t.update(skips) }
	}},
	{"Add N sub-steps", 490, func(t *trial, n int) func() {
		t.create(chain(1))
		adds := each(n, func(i int) args {
			return args{"op": "add", "id": id(i + 1), "parent": id(0), "title": title(i)}
		})
		return func() { t.update(adds) }
	}},
	{"Add and skip N steps, explained in 250 KB", 100, func(t *trial, n int) func() {
		t.create(chain(1))
		var changes []args
		for i := range n {
			changes = append(changes, args{"op": "add", "id": id(i + 1), "title": title(i)},
				args{"op": "skip", "id": id(i + 1)})
		}
		return func() {
			t.tool("update_plan", args{"explanation": strings.Repeat("Why. ", 50_000), "changes": changes}, "revision")
		}
	}},
	{"Clear N checks", 1000, func(t *trial, n int) func() {
		checks := each(n, func(i int) string { return "file:" + id(i) })
		t.create([]args{{"id": id(0), "title": title(0), "checks": checks}})
		return func() { t.update([]args{{"op": "edit", "id": id(0), "clear": []string{"checks"}}}) }
	}},
	{"Edit one of N gated steps", 500, func(t *trial, n int) func() {
		t.create(each(n, func(i int) args { return args{"id": id(i), "title": title(i), "approval": true} }))
		return func() { t.update([]args{{"op": "edit", "id": id(1), "details": result}}) }
	}},
	{"Tick one of N items of a checklist", 500, func(t *trial, n int) func() {
		items := each(n, func(i int) args { return args{"step": title(i), "status": "pending"} })
		t.call("update_plan", args{"plan": items}, "plan_id")
		items[0]["status"] = "completed"
		return func() { t.call("update_plan", args{"plan": items}, `"revision":2`) }
	}},
	onChain("Read a plan of N steps", 500, func(t *trial, _ int) { t.tool("get_plan", args{}, id(0)) }),
	onChain("Read one of N steps", 500, func(t *trial, _ int) { t.tool("get_plan", args{"step_id": id(1)}, title(1)) }),
	onChain("Read the history of N steps", 500, func(t *trial, _ int) {
		t.tool("get_plan", args{"history": true}, "created")
	}),
	onChain("Read the resource of N steps", 500, func(t *trial, _ int) {
		t.request("resources/read", args{"uri": "planstep://plans/" + t.planID})
	}),
	onChain("`show` N steps", 500, func(t *trial, _ int) { t.run(title(1), "show", t.planID) }),
	onChain("`export` N steps", 500, func(t *trial, n int) { t.run(title(n-1), "export", t.planID) }),
	{"Search N plans", 20, func(t *trial, n int) func() {
		for range n {
			t.create(chain(1))
		}
		return func() { t.call("get_plan", args{"query": t.planID}, t.planID) }
	}},
	{"Refuse a `query` of N words", 4000, func(t *trial, n int) func() {
		query := strings.Join(each(n, func(i int) string { return fmt.Sprint(i) }), " ")
		return func() { t.refused("get_plan", args{"query": query}) }
	}},
	{"`import` N steps", 500, func(t *trial, n int) func() {
		file := t.file("plan.md", boxes(n))
		return func() { t.run("Imported", "import", file) }
	}},
	{"`sync` a file of N steps", 500, func(t *trial, n int) func() {
		file := t.file("plan.md", boxes(n))
		return func() { t.run(fmt.Sprint(n), "sync", file) }
	}},
	importing("`import` N Task Master tags", 100, "Imported"),
	importing("Refuse N Task Master tags", 3000, "the limit for one file"),
}

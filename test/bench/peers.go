package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// peers are installed by run.sh. Each follows its own documented flow, and only
// the call that marks a step done is timed.
func peers(modules string) []contender {
	return []contender{taskManager(modules), taskMaster(modules), backlog(modules)}
}

func taskManager(modules string) contender {
	return contender{
		name: "mcp-taskmanager",
		prepare: func(dir string) (*exec.Cmd, error) {
			cmd := command(dir, "node", filepath.Join(modules, "@kazuph/mcp-taskmanager/dist/index.js"))
			cmd.Env = append(cmd.Env, "TASK_MANAGER_FILE_PATH=tasks.json")
			return cmd, nil
		},
		drive: func(s *session, dir string) driver { return &taskManagerDriver{session: s, dir: dir} },
	}
}

type taskManagerDriver struct {
	*session
	dir    string
	done   int
	latest struct {
		RequestID string
		Task      struct{ ID string }
	}
}

func (d *taskManagerDriver) begin(steps int) {
	d.done = 0
	d.fail(os.WriteFile(filepath.Join(d.dir, "tasks.json"), []byte(`{"requests":[]}`), 0o600))
	d.decode(d.call("request_planning", args{"originalRequest": goal, "tasks": titledSteps(steps, "description")}, "planned"), &d.latest)
}

func (d *taskManagerDriver) advance(result string) time.Duration {
	d.done++
	d.decode(d.call("get_next_task", args{"requestId": d.latest.RequestID}, title(d.done)), &d.latest)
	d.call("mark_task_done", args{"requestId": d.latest.RequestID, "taskId": d.latest.Task.ID, "completedDetails": result}, "task_marked_done")
	took := d.took
	d.call("approve_task_completion", args{"requestId": d.latest.RequestID, "taskId": d.latest.Task.ID}, "task_approved")
	return took
}

func (d *taskManagerDriver) finish() {
	d.call("approve_request_completion", args{"requestId": d.latest.RequestID}, "request_approved_complete")
}

func taskMaster(modules string) contender {
	return contender{
		name: "task-master-ai",
		prepare: func(dir string) (*exec.Cmd, error) {
			if err := os.MkdirAll(filepath.Join(dir, ".taskmaster/tasks"), 0o700); err != nil {
				return nil, err
			}
			cmd := command(dir, "node", filepath.Join(modules, "task-master-ai/dist/mcp-server.js"))
			// Its default tools, and add_task, without which it needs a model to make a plan.
			cmd.Env = append(cmd.Env, "TASKMASTER_SKIP_AUTO_UPDATE=1",
				"TASK_MASTER_TOOLS=get_tasks,next_task,get_task,set_task_status,update_subtask,parse_prd,expand_task,add_task")
			return cmd, os.WriteFile(filepath.Join(dir, ".taskmaster/config.json"), []byte(`{"global":{"anonymousTelemetry":false}}`), 0o600)
		},
		drive: func(s *session, dir string) driver { return &taskMasterDriver{session: s, dir: dir} },
	}
}

type taskMasterDriver struct {
	*session
	dir  string
	done int
}

func (d *taskMasterDriver) begin(steps int) {
	d.done = 0
	d.fail(os.WriteFile(filepath.Join(d.dir, ".taskmaster/tasks/tasks.json"), []byte(`{"master":{"tasks":[]}}`), 0o600))
	for step := 1; step <= steps; step++ {
		task := args{"projectRoot": d.dir, "title": title(step), "description": details}
		if step > 1 {
			task["dependencies"] = strconv.Itoa(step - 1)
		}
		d.call("add_task", task, fmt.Sprint("#", step))
	}
}

// advance drops the result: this peer has no place for one.
func (d *taskMasterDriver) advance(string) time.Duration {
	d.done++
	d.call("next_task", args{"projectRoot": d.dir}, title(d.done))
	for _, status := range []string{"in-progress", "done"} {
		d.call("set_task_status", args{"projectRoot": d.dir, "id": strconv.Itoa(d.done), "status": status}, `"success": true`)
	}
	return d.took
}

func (d *taskMasterDriver) finish() { d.call("next_task", args{"projectRoot": d.dir}, "No eligible") }

func backlog(modules string) contender {
	// Its own binary, without the Node.js launcher that would add to its time and memory.
	binary := filepath.Join(modules, "backlog.md-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1), "backlog")
	return contender{
		name: "backlog.md",
		prepare: func(dir string) (*exec.Cmd, error) {
			if output, err := command(dir, binary, "init", "app", "--defaults", "--no-git", "--integration-mode", "none").CombinedOutput(); err != nil {
				return nil, fmt.Errorf("%w: %s", err, output)
			}
			return command(dir, binary, "mcp", "start"), nil
		},
		drive: func(s *session, _ string) driver { return &backlogDriver{session: s} },
	}
}

type backlogDriver struct {
	*session
	created, done int
}

func backlogID(step int) string { return fmt.Sprint("TASK-", step) }

// begin sets earlier tasks back, since a project has one list of them.
func (d *backlogDriver) begin(steps int) {
	for ; d.done > 0; d.done-- {
		d.call("task_edit", args{"id": backlogID(d.done), "status": "To Do", "finalSummaryClear": true}, "To Do")
	}
	for ; d.created < steps; d.created++ {
		task := args{"title": title(d.created + 1), "description": details}
		if d.created > 0 {
			task["dependencies"] = []string{backlogID(d.created)}
		}
		d.call("task_create", task, backlogID(d.created+1))
	}
}

func (d *backlogDriver) advance(result string) time.Duration {
	d.done++
	d.call("task_list", args{"status": "To Do", "limit": 1}, title(d.done))
	d.call("task_edit", args{"id": backlogID(d.done), "status": "In Progress"}, details)
	d.call("task_edit", args{"id": backlogID(d.done), "status": "Done", "finalSummary": result}, result)
	return d.took
}

func (d *backlogDriver) finish() { d.call("task_list", args{"status": "To Do"}, "No tasks") }

package faults

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// longJob is a plan in a linked file, with one parent whose sub-steps need not wait for each other.
type longJob struct {
	t            *testing.T
	m            *mcptest.Machine
	planID, file string
	parts        []string
}

func newLongJob(t *testing.T, m *mcptest.Machine, c *mcptest.Client, parts int) longJob {
	j := longJob{t: t, m: m}
	var subtasks []args
	for i := 1; i <= parts; i++ {
		subtasks = append(subtasks, args{"id": i, "title": fmt.Sprint("Move part ", i), "status": "pending", "dependencies": []int{}})
	}
	tasks, err := json.Marshal(args{"tasks": []args{
		{"id": 1, "title": "Move billing", "status": "pending", "dependencies": []int{}, "subtasks": subtasks},
	}})
	require.NoError(t, err)
	j.file = m.Write("tasks.json", string(tasks))
	j.planID = c.Call("create_plan", args{"file": "tasks.json", "goal": "Move"}).PlanID
	for _, s := range export(t, m, j.planID).Steps {
		if s.Parent != "" {
			j.parts = append(j.parts, s.ID)
		}
	}
	require.Len(t, j.parts, parts)
	return j
}

func (j longJob) report(part int, status, result string) args {
	return args{"plan_id": j.planID, "step_id": j.parts[part], "status": status, "result": result, "take_next": false}
}

// said returns the notes and the messages of a sub-step, in order.
func (j longJob) said(c *mcptest.Client, part int) (said [2]string) {
	reply, err := c.Try("get_plan", args{"plan_id": j.planID, "step_id": j.parts[part]})
	assert.NoError(j.t, err)
	var page struct{ Step struct{ Notes []string } }
	if !assert.NoError(j.t, json.Unmarshal([]byte(reply.Text), &page), reply.Text) {
		return said
	}
	said[0] = strings.Join(page.Step.Notes, "")
	for _, message := range reply.Step.Messages {
		said[1] += message.Text
	}
	return said
}

// marks counts the ticks in the file, which must be whole.
func (j longJob) marks() int {
	content := readFile(j.t, j.file)
	require.True(j.t, json.Valid(content), "the file is torn: %s", content)
	return strings.Count(string(content), `"done"`)
}

func TestAtLengthKillsLoseNoNoteMessageOrMark(t *testing.T) {
	t.Parallel()
	const parts = 12
	m, roll := mcptest.New(t), dice(-2)
	survivor := m.Stdio()
	j := newLongJob(t, m, survivor, parts)
	for part := range parts {
		c, person := m.Stdio(), m.Command("note", j.planID, j.parts[part], "Mind the step.")
		require.NoError(t, person.Start())
		began := time.Now()
		c.Call("execute_step", j.report(part, "in_progress", "Half done."))
		killed := make(chan struct{})
		time.AfterFunc(time.Duration(3*roll.Float64()*float64(time.Since(began))), func() {
			_, _ = c.Cmd.Process.Kill(), person.Process.Kill() // the person may have finished
			close(killed)
		})
		_, cutOff := c.Try("execute_step", j.report(part, "completed", "Done."))
		<-killed
		_ = c.Session.Close() // reports the kill
		heard := person.Wait() == nil

		requireSoundFile(t, m.Store)
		assert.GreaterOrEqual(t, j.marks(), part)
		said := j.said(survivor, part)
		assert.Equal(t, "Half done.", said[0])
		assert.True(t, said[1] == "Mind the step." || !heard && said[1] == "", "the message is %q", said[1])
		repeat := survivor.Call("execute_step", j.report(part, "completed", "Done."))
		assert.True(t, repeat.Repeated || cutOff != nil, "an acknowledged report is lost")
		m.Run("sync", "tasks.json")
		assert.Equal(t, part+1, j.marks())
	}
	export(t, m, j.planID)
}

func TestNotesMessagesAndMarksAreLinearizable(t *testing.T) {
	t.Parallel()
	const processes, callsEach, read = 4, 9, 2
	type saying struct {
		list int // an index into what said returns, or read
		text string
	}
	m := mcptest.New(t)
	j := newLongJob(t, m, m.Stdio(), 1+processes)
	var clock atomic.Int64
	var running sync.WaitGroup
	history := make([]porcupine.Operation, processes*callsEach)
	for process := range processes {
		c := m.Stdio()
		running.Go(func() {
			for n := range callsEach {
				in := saying{(process + n) % 3, fmt.Sprintf("Call %d of process %d.", n, process)}
				operation := porcupine.Operation{ClientId: process, Input: in, Call: clock.Add(1)}
				switch in.list {
				case 0:
					_, err := c.Try("execute_step", j.report(0, "in_progress", in.text))
					assert.NoError(t, err)
				case 1:
					assert.NoError(t, m.Command("note", j.planID, j.parts[0], in.text).Run())
				case read:
					operation.Output = j.said(c, 0)
				}
				operation.Return = clock.Add(1)
				history[process*callsEach+n] = operation
			}
			_, err := c.Try("execute_step", j.report(1+process, "completed", "Done."))
			assert.NoError(t, err)
		})
	}
	running.Wait()
	twoLists := porcupine.Model{
		Init: func() any { return [2]string{} },
		Step: func(before, input, output any) (bool, any) {
			lists, in := before.([2]string), input.(saying)
			if in.list == read {
				return output == before, lists
			}
			lists[in.list] += in.text
			return true, lists
		},
	}
	assert.True(t, porcupine.CheckOperations(twoLists, history), "no order explains these reads: %+v", history)
	assert.Equal(t, processes, j.marks(), "one writer's mark replaced another's")
}

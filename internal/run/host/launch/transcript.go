package launch

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const (
	lastWordsBytes = 600
	logBytes       = 8 << 10
	// longestEvent is more than a host's own events need. A longer one is some tool's output, and is passed over.
	longestEvent = 4 << 20
	// longestRetrying ends a host that would retry for ever, as Codex does with no network.
	longestRetrying = 5 * time.Minute
)

// Ending is how one start of a host ended. Secrets are masked in its texts.
type Ending struct {
	// Exit words how the program ended, and is empty for code 0. Hosts also exit with 0 when they fail.
	Exit     string
	TimedOut bool
	// Answered is true if the model said or did something.
	Answered bool
	// LastWords is the end of what explains a failure best.
	LastWords string
	// Log is the end of what was said, called and complained of.
	Log   string
	Usage plan.Usage
	// Outage is set if the provider was out when the host ended.
	Outage *Outage
}

// transcript gathers what a host's events say.
type transcript struct {
	read func(*transcript, []byte)
	// giveUp ends the host.
	giveUp   func()
	retrying *time.Timer

	answered bool
	// said is the model's text since its last call, and fault the host's complaint since the model last answered.
	said, fault string
	outage      *Outage
	// resets is when the host last said that its limit would be lifted.
	resets time.Time
	usage  plan.Usage
	// counted is the id of the message whose tokens were last added.
	counted string
	// plain has the lines of standard output that are no events.
	plain, log *secret.Tail
	stderr     string
}

func newTranscript(k kind, giveUp func()) *transcript {
	return &transcript{read: k.read, giveUp: giveUp, plain: secret.NewTail(logBytes), log: secret.NewTail(logBytes)}
}

func (t *transcript) readFrom(output io.Reader) {
	if t.read == nil {
		_, _ = io.Copy(t.plain, output) // a fault is the end of the output
		return
	}
	var line []byte
	for lines := bufio.NewReader(output); ; line = line[:0] {
		part, more, err := lines.ReadLine()
		for line = append(line, part...); more; {
			if part, more, err = lines.ReadLine(); len(line) < longestEvent {
				line = append(line, part...)
			}
		}
		if bytes.HasPrefix(line, []byte(`{"`)) {
			t.read(t, line)
		} else if len(line) > 0 {
			_, _ = t.plain.Write(append(line, '\n'))
		}
		if err != nil {
			return
		}
	}
}

// decode fills in the members that fit. Events differ in shape, so one that does not fit is no fault.
func decode[Event any](line []byte) (event Event) {
	_ = json.Unmarshal(line, &event)
	return event
}

// says notes a text of the model's.
func (t *transcript) says(words string) {
	if !text.Blank(words) {
		t.answers("\n" + words)
		t.said = words
	}
}

// goesOnSaying notes a piece of a text. The log keeps the pieces together, so that a secret in two is still masked.
func (t *transcript) goesOnSaying(piece string) {
	if t.said == "" {
		t.says(piece)
		return
	}
	t.answers(piece)
	t.said += piece
}

// calls notes a call of the model's.
func (t *transcript) calls(tool string, arguments json.RawMessage) {
	t.answers("\n> " + tool + " " + text.Clip(secret.Mask(string(arguments)), 200))
	t.said = ""
}

// answers notes that the provider works, whatever went wrong before.
func (t *transcript) answers(logged string) {
	t.answered, t.fault, t.outage = true, "", nil
	t.stopTimer()
	fmt.Fprint(t.log, logged)
}

// fails notes a complaint of the host's own. The outage is nil if it is none.
func (t *transcript) fails(complaint string, outage *Outage) {
	if complaint != t.fault {
		fmt.Fprint(t.log, "\n! "+complaint)
	}
	t.fault, t.outage = complaint, outage
	if outage != nil && t.retrying == nil {
		t.retrying = time.AfterFunc(longestRetrying, t.giveUp)
	}
}

func (t *transcript) failsWith(status int, complaint string) {
	t.fails(complaint, outageFor(status, complaint))
}

func (t *transcript) stopTimer() {
	if t.retrying != nil {
		t.retrying.Stop()
		t.retrying = nil
	}
}

// spends adds tokens. Those read from a cache count as input.
func (t *transcript) spends(input, output int64) {
	t.usage = t.usage.Plus(plan.Usage{InputTokens: &input, OutputTokens: &output})
}

// clutter is colour codes, and the frames of a stack trace, which would push its cause out of a quote.
var clutter = text.LazyRegexp(`\x1b\[[0-9;]*m|(?m:^[ \t]+at .*$)`)

func (t *transcript) ending() Ending {
	t.stopTimer()
	printed := strings.TrimSpace(clutter().ReplaceAllString(t.plain.String()+"\n"+t.stderr, ""))
	if t.outage != nil {
		t.outage.Text = quote(t.outage.Text)
		if t.outage.Kind == Limit {
			t.outage.Until = t.resets
		}
	}
	fmt.Fprint(t.log, "\n"+printed)
	return Ending{
		Answered: t.answered, LastWords: quote(cmp.Or(t.fault, t.said, printed)),
		Log: t.log.String(), Usage: t.usage, Outage: t.outage,
	}
}

func quote(words string) string { return text.Line(secret.End(words, lastWordsBytes)) }

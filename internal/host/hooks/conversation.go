package hooks

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/sys/text"
)

const (
	mostPlans = 8
	// keptFor is how long a conversation's file outlasts its last change.
	keptFor = 30 * 24 * time.Hour
	// Twins run within twinsWithin of each other, and among the latest mostSightings events.
	twinsWithin   = 10 * time.Second
	mostSightings = 16
)

// conversation is what hooks know of one. It has a file of its own outside the store, which
// would otherwise need a newer format. Losing that file loses no work.
type conversation struct {
	// Plans are the open ones that it has written to, the latest first.
	Plans []*ownedPlan `json:"plans,omitempty"`
	// Unreported is true if it has changed files since its last report, note or reminder.
	Unreported bool `json:"unreported,omitempty"`
	// Forgot is true from a compaction until the reminder.
	Forgot bool `json:"forgot,omitempty"`
	// Blocks counts the stops since the plans came to stand at Progress.
	Blocks   int        `json:"blocks,omitempty"`
	Progress string     `json:"progress,omitempty"`
	Seen     []sighting `json:"seen,omitempty"`
}

type ownedPlan struct {
	ID string `json:"id"`
	// Agent is the name that the conversation's main agent gave last.
	Agent  string  `json:"agent,omitempty"`
	Claims []claim `json:"claims,omitempty"`
	// Heard is the Seq of the last message that each subagent has had, with "" for the main agent.
	Heard map[string]int `json:"heard,omitempty"`
}

type claim struct {
	StepID   string `json:"step_id"`
	Number   int    `json:"number"`
	Subagent string `json:"subagent,omitempty"`
	// Root is the project in which its agent was last seen, and Dir the last of the plan's worktrees.
	Root string `json:"root,omitempty"`
	Dir  string `json:"dir,omitempty"`
}

// sighting is an event, and the hook entries that have been called for it.
type sighting struct {
	Event   string    `json:"event"`
	Entries []string  `json:"entries"`
	At      time.Time `json:"at"`
}

func digest(parts ...any) string { return fmt.Sprintf("%.12x", sha256.Sum256(text.JSON(parts))) }

// sawThroughTwin reports whether another entry has handled this event, as when a host loads its
// own hooks and Claude Code's. An entry that is called again has been called for a new event.
func (c *conversation) sawThroughTwin(entry string, e event) bool {
	key, entry := digest(e.moment, e.subagent, e.tool.id, e.tool.input), digest(entry)
	if e.tool.id != "" {
		key = digest(e.moment, e.tool.id)
	}
	c.Seen = slices.DeleteFunc(c.Seen, func(s sighting) bool {
		return time.Since(s.At) > twinsWithin || s.Event == key && slices.Contains(s.Entries, entry)
	})
	for i, s := range c.Seen {
		if s.Event == key {
			c.Seen[i].Entries = append(s.Entries, entry)
			return true
		}
	}
	c.Seen = append(c.Seen[max(len(c.Seen)+1-mostSightings, 0):], sighting{key, []string{entry}, time.Now()})
	return false
}

// own makes a plan the conversation's latest.
func (c *conversation) own(id string) *ownedPlan {
	if len(c.Plans) == 0 {
		c.Unreported = false // those changes were for a plan that has ended
	}
	owned := &ownedPlan{ID: id}
	if i := c.index(id); i >= 0 {
		owned = c.Plans[i]
		c.Plans = slices.Delete(c.Plans, i, i+1)
	}
	c.Plans = slices.Insert(c.Plans[:min(len(c.Plans), mostPlans-1)], 0, owned)
	return owned
}

func (c *conversation) index(planID string) int {
	return slices.IndexFunc(c.Plans, func(p *ownedPlan) bool { return p.ID == planID })
}

// without returns those of plans that the conversation does not own yet.
func (c *conversation) without(plans []*ownedPlan) []*ownedPlan {
	return slices.DeleteFunc(plans, func(p *ownedPlan) bool { return c.index(p.ID) >= 0 })
}

// conversationFile is empty if the host gave no id, or there is no folder.
func conversationFile(id string) string {
	dir := config.ConversationsDir()
	if id == "" || dir == "" {
		return ""
	}
	return filepath.Join(dir, digest(id)+".json")
}

// readConversation takes a file that is missing or damaged for a new conversation.
func readConversation(file string) (known *conversation, stored []byte) {
	stored, _ = os.ReadFile(file)
	known = &conversation{}
	if json.Unmarshal(stored, known) != nil || slices.Contains(known.Plans, nil) {
		known = &conversation{}
	}
	return known, stored
}

// editConversation takes turns with the conversation's other hooks, which hosts run side by side.
func editConversation(ctx context.Context, file string, edit func(*conversation)) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	lock := flock.New(file + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", file, err)
	}
	defer lock.Close()
	known, stored := readConversation(file)
	edit(known)
	if edited := text.JSON(known); !bytes.Equal(edited, stored) {
		return overwrite(file, edited, len(stored))
	}
	return nil
}

// overwrite pads with spaces in place of cutting the file short or replacing it, either of
// which makes some file systems write it out at once.
func overwrite(file string, content []byte, oldSize int) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(append(content, bytes.Repeat([]byte(" "), max(oldSize-len(content), 0))...))
	return err
}

func forgetOldConversations() {
	dir := config.ConversationsDir()
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			// What cannot be removed is tried again at the next start.
			_ = os.Remove(filepath.Join(dir, entry.Name()))
			_ = os.Remove(filepath.Join(dir, entry.Name()+".lock"))
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

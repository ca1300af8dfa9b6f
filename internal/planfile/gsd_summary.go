package planfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// GSD marks no task. It takes 02-01-PLAN.md for done once 02-01-SUMMARY.md stands beside it.

// Folder gives a reader the files beside a plan file. The zero value has none.
type Folder struct {
	// Own is the plan file's path, with slashes.
	Own string
	// Read takes a path like Own. Its error for a file that is not there is fs.ErrNotExist.
	Read func(path string) ([]byte, error)
}

// gsdPauseNote is what GSD leaves in a phase's folder when work stops within a plan.
const gsdPauseNote = ".continue-here.md"

// readGSDProgress completes the tasks that have no status of their own, if the plan's summary leaves no doubt.
// One that tells of a part seldom says plainly which, so it completes none.
func (f *File) readGSDProgress(d *draft.Draft, folder Folder) {
	dir, own := path.Split(folder.Own)
	at := strings.LastIndex(own, "PLAN")
	if d.AllFinished() {
		return
	} else if at < 0 {
		f.Notes = append(f.Notes, "GSD keeps progress in a SUMMARY.md beside a PLAN.md. "+
			"From a stream or a file of another name, finished tasks are read as open.")
		return
	}
	doubt := func(file, cause string) {
		f.Doubts = append(f.Doubts, fmt.Sprintf(`%s %s, so tasks that are read as open may be done. `+
			`Add status="done" to each finished <task>.`, text.Quote(file), cause))
	}
	name := own[:at] + "SUMMARY" + own[at+len("PLAN"):]
	summary, err := folder.Read(dir + name)
	if err == nil {
		summary, err = decode(summary)
	}
	switch against := againstDone(string(summary), d); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := folder.Read(dir + gsdPauseNote); err == nil {
			doubt(gsdPauseNote, "says that work on this phase was paused")
		}
	case err != nil:
		doubt(name, fmt.Sprintf("cannot be read (%v)", err))
	case text.Blank(string(summary)):
		doubt(name, "is empty")
	case against != "":
		doubt(name, "says "+text.Quote(draft.Shorten(against, 100)))
	default:
		d.CompleteUnmarked()
		f.Notes = append(f.Notes, fmt.Sprintf("Tasks with no status of their own are completed, "+
			"since %s stands beside the plan.", text.Quote(name)))
		if slices.ContainsFunc(d.Items, func(it *draft.Item) bool { return !it.Finished() && it.Aside == "" }) {
			doubt(name, "says that the plan is done, though not all its tasks do")
		}
	}
}

var (
	summaryStatusPattern = text.LazyRegexp(`(?m)^(?:status:|\*\*Status(?::\*\*|\*\*:))[^\pL\n]*(\pL[\pL _-]*).*`)
	summaryCountPattern  = text.LazyRegexp(`(?im)^[ \t*-]*(?:tasks(?:[ _-]completed)?|completed[ _-]tasks)\**:[ *]*(\d+).*`)
	failedCheckPattern   = text.LazyRegexp(`(?im)^[#* ]*self-check\W+fail.*`)
	unfinishedPattern    = text.LazyRegexp(`(?i)pending|await|paused|deferred|blocked|remain|partial|\bnot\b`)
)

// againstDone returns a line by which a summary may not be of the whole plan, or "".
func againstDone(summary string, d *draft.Draft) string {
	for _, m := range summaryStatusPattern().FindAllStringSubmatch(summary, -1) {
		if draft.StatusOf(m[1]) != plan.Completed || unfinishedPattern().MatchString(m[0]) {
			return m[0]
		}
	}
	asked := slices.DeleteFunc(slices.Clone(d.Items), func(it *draft.Item) bool {
		return it.Status == plan.Skipped || it.Detached
	})
	for _, m := range summaryCountPattern().FindAllStringSubmatch(summary, -1) {
		if done, _ := strconv.Atoi(m[1]); done < len(asked) || unfinishedPattern().MatchString(m[0]) {
			return strings.TrimLeft(strings.ReplaceAll(m[0], "*", ""), " \t-")
		}
	}
	return failedCheckPattern().FindString(summary)
}

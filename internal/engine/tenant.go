package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// This machine's files belong to one tenant, Config.Local's. Callers of any other tenant are guests. They act
// through a process of their own, which shares the store and has no workspace, linked files or snapshots.

func newProcesses(s store.Store, config Config) (owner *process) {
	start := func(config Config) *process {
		return &process{
			Config: config, store: s, snapshots: repo.SnapshotsIn(config.SnapshotDir, config.OwnPaths...),
			checkSlots: make(chan struct{}, config.MaxParallelChecks),
		}
	}
	owner = start(config)
	config.Place, config.SnapshotDir, config.Checks.TrustDir = workspace.Place{}, "", ""
	guests := start(config)
	owner.owner, owner.guests, guests.owner, guests.guests = owner, guests, owner, guests
	return owner
}

func (p *process) serving(who Principal) *process {
	if who.Role == Nobody || who.Tenant == p.Local.Tenant {
		return p.owner
	}
	return p.guests
}

// IsGuest reports whether the caller is of another tenant than the one that this machine's files belong to.
func (e *Engine) IsGuest() bool { return e.process == e.guests }

// placeOf is empty for a guest, even if the plan was made in a folder that this machine has.
func (e *Engine) placeOf(p *plan.Plan) workspace.Place {
	if e.IsGuest() {
		return workspace.Place{}
	}
	return workspace.Place{Workspace: p.Workspace, Dir: p.Dir}
}

// MayLink refuses a remote caller a file that git ignores, or one of git's own. People keep what is private there,
// and such a caller has no other way to read it. The name is from dir, with links resolved.
func (e *Engine) MayLink(ctx context.Context, dir, name string) error {
	if !e.caller.Remote {
		return nil
	}
	refusal := errors.New("git ignores it, and over HTTP an ignored file cannot be linked; send its steps instead")
	if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return refusal
	}
	// A submodule or a clone answers for its own files, and the repository round it for its folder.
	for path := filepath.Join(dir, name); path != dir; {
		root := workspace.CheckoutRoot(filepath.Dir(path))
		if root == "" {
			break
		}
		if ignored, err := (repo.Git{Dir: root}).Ignores(ctx, path); ignored {
			return refusal
		} else if err != nil {
			return fmt.Errorf("git cannot tell whether it is ignored: %w", err)
		}
		if _, inside := workspace.Rel(dir, root); !inside {
			break
		}
		path = root
	}
	return nil
}

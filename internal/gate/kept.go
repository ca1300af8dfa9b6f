package gate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/sys/atomicfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// Kept are the rules of the project file that a person trusted last in a workspace. They are
// stored apart from that file, so that editing or deleting it switches nothing off.
type Kept struct {
	Required map[string]Command `json:"required,omitempty"`
	Protect  []string           `json:"protect,omitempty"`
	Policy   Policy             `json:"policy,omitzero"`
}

// Equal reports whether two sets of rules say the same.
func (k Kept) Equal(other Kept) bool { return bytes.Equal(text.JSON(k), text.JSON(other)) }

// Kept returns the last trusted rules of a place's workspace, which may be none.
func (c Catalog) Kept(place workspace.Place) (kept Kept, err error) {
	if c.TrustDir == "" {
		return kept, nil
	}
	path := c.keptRecord(place.Workspace)
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &kept)
	} else if info, missing := os.Stat(c.TrustDir); errors.Is(err, fs.ErrNotExist) || missing != nil || !info.IsDir() {
		return kept, nil // nothing was ever trusted here
	}
	if err != nil {
		return Kept{}, fmt.Errorf("the project's trusted rules in %s cannot be read (%w); "+
			"`planstep trust` writes them again, and `planstep trust --revoke` ends them", path, err)
	}
	return kept, nil
}

// keep replaces a workspace's last trusted rules.
func (c Catalog) keep(workspace string, rules Kept) error {
	if !rules.Equal(Kept{}) {
		return atomicfile.Replace(c.keptRecord(workspace), text.JSON(rules))
	}
	if err := os.Remove(c.keptRecord(workspace)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c Catalog) keptRecord(workspace string) string {
	return filepath.Join(c.TrustDir, fmt.Sprintf("rules-%x.json", sha256.Sum256([]byte(workspace))))
}

package gate

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/atomicfile"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// upgradeTrustRecords adds the workspace to each record that names only its project file, as the first release's did.
// One whose folder is gone, or that cannot be written, is tried again the next time.
func (c Catalog) upgradeTrustRecords() {
	entries, _ := os.ReadDir(c.TrustDir) // with no folder nothing is trusted
	for _, entry := range entries {
		record := filepath.Join(c.TrustDir, entry.Name())
		content, _ := os.ReadFile(record)
		file := strings.TrimSuffix(string(content), "\n")
		if !filepath.IsAbs(file) || strings.Contains(file, "\n") {
			continue
		}
		if place, err := workspace.Locate(filepath.Dir(file)); err == nil {
			_ = atomicfile.Replace(record, trustText(file, place.Workspace))
		}
	}
}

package hostsetup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Binary is the absolute path of the running program. It keeps the link that the program was called
// by, because a package manager points that link at a new folder on every upgrade.
func Binary() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find this program's own path: %w", err)
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil && sameFile(called, running) {
		return filepath.Abs(called)
	}
	return running, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// BuiltByGoRun reports whether the path is one that "go run" made and will delete: in its work folder,
// or in the build cache, whose folders are a SHA-256 in hex followed by "-d".
func BuiltByGoRun(binary string) bool {
	folder := filepath.Base(filepath.Dir(binary))
	inWorkFolder := folder == "exe" && strings.Contains(binary, "go-build")
	inCache := len(folder) == 64+len("-d") && strings.HasSuffix(folder, "-d")
	return inWorkFolder || inCache
}

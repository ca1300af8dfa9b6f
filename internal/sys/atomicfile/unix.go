//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// keepOwner is for a command run with sudo. Only root may give a file away, so it can fail.
func keepOwner(file *os.File, old os.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

// SyncFolder returns once the names in a folder are on disk.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

//go:build unix

package hostsetup

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops an install under sudo from handing a user's file to root. Others may not give files
// away, so a failure is no error.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

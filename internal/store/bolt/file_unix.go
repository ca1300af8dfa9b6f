//go:build unix

package bolt

import (
	"os"
	"syscall"
)

var diskFull = []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT}

// abandon unlocks a file first, because a memory map left over keeps its lock alive.
func abandon(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

//go:build unix && !linux

package procgroup

import "syscall"

// dieWithParent has no kernel support here: the watcher alone sees to it.
func dieWithParent(*syscall.SysProcAttr) {}

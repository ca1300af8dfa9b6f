//go:build unix && !linux

package check

import "syscall"

// dieWithParent has no kernel support here: the watcher alone sees to it.
func dieWithParent(*syscall.SysProcAttr) {}

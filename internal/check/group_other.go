//go:build unix && !linux

package check

import "syscall"

// dieWithParent has no kernel support here: watchOver alone sees to it.
func dieWithParent(*syscall.SysProcAttr) {}

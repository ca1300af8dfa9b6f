//go:build postgres && unix && !linux

package pgtest

import "syscall"

func endWithParent(*syscall.SysProcAttr) {}

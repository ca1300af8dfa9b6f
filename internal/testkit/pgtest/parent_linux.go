//go:build postgres

package pgtest

import "syscall"

// endWithParent leaves no server behind when a test panics or times out.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGQUIT }

package awake

import (
	"context"
	"runtime"

	"golang.org/x/sys/windows"
)

func keep(ctx context.Context) {
	const continuous, systemRequired = 0x80000000, 0x1
	setState := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")
	// The request is the thread's, which ends with this goroutine.
	runtime.LockOSThread()
	_, _, _ = setState.Call(continuous | systemRequired)
	<-ctx.Done()
}

package bolt

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

var diskFull = []syscall.Errno{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}

func abandon(file *os.File) { _ = file.Close() }

package inplace

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// open shares the file with no other writer, until it is closed.
func open(path string) (file *os.File, admit func(), err error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, nil, err
	}
	for began := time.Now(); time.Since(began) < calm; time.Sleep(time.Millisecond) {
		handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE,
			windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING, 0, 0)
		if err == nil {
			file = os.NewFile(uintptr(handle), path)
			return file, func() {}, nil
		} else if !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return nil, nil, err
		}
	}
	return nil, nil, ErrBusy
}

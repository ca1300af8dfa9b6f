package inplace

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// open takes a lease, which is granted only while nobody else has the file open, and makes whoever opens it wait.
// There is none on another user's file, on some file systems, or while a reader such as a pager keeps the file open.
func open(path string) (file *os.File, admit func(), err error) {
	if file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	for began := time.Now(); time.Since(began) < calm; time.Sleep(time.Millisecond) {
		if err = lease(file, unix.F_WRLCK); err == nil {
			return file, func() { _ = lease(file, unix.F_UNLCK) }, nil // closing ends it in any case
		} else if !errors.Is(err, unix.EAGAIN) {
			return file, nil, nil
		}
	}
	if err := errors.Join(file.Close(), refuseIfWritten(path)); err != nil {
		return nil, nil, err
	}
	file, err = os.OpenFile(path, os.O_RDWR, 0)
	return file, nil, err
}

// refuseIfWritten tells writers from readers by a read lease, which only writers stand in the way of.
func refuseIfWritten(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if lease(file, unix.F_RDLCK) != nil {
		return ErrBusy
	}
	return lease(file, unix.F_UNLCK)
}

func lease(file *os.File, kind int) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, kind)
	return err
}

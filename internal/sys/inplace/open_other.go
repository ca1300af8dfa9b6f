//go:build !linux && !windows

package inplace

import "os"

// open keeps nobody out: the locks of macOS and the BSDs bind only programs that ask for them.
func open(path string) (file *os.File, admit func(), err error) {
	file, err = os.OpenFile(path, os.O_RDWR, 0)
	return file, nil, err
}

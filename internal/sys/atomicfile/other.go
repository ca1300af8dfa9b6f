//go:build !unix

package atomicfile

import "os"

func keepOwner(*os.File, os.FileInfo) {}

// SyncFolder has nothing to call: Windows cannot flush a folder.
func SyncFolder(string) error { return nil }

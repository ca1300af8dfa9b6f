package bolt

import "os"

func abandon(file *os.File) { _ = file.Close() }

// syncFolder has nothing to call: Windows cannot flush a folder.
func syncFolder(string) error { return nil }

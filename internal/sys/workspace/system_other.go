//go:build !windows

package workspace

func isSystemFolder(string) bool { return false }

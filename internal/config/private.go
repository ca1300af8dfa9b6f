package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/atomicfile"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// A value written as @PATH, with an absolute path, is read from that file. That keeps a URL with a password
// out of hosts' files, which are often committed, and out of the list of processes.

const passwordsFolder = "passwords"

// valueFile returns the file that a value stands for, if it does.
func valueFile(value string) (path string, ok bool) {
	path, ok = strings.CutPrefix(value, "@")
	return path, ok && filepath.IsAbs(path)
}

func readValue(path string) (string, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return "", fmt.Errorf("the file that should hold its value cannot be read: %w", err)
	}
	value := strings.TrimSpace(string(content))
	if value == "" {
		return "", fmt.Errorf("%s should hold its value, and is empty", path)
	}
	return value, nil
}

// withoutPassword returns the value, or if it has a password, @PATH for a new file that only the user can read.
// The file is named after the rest of the value, so a new password reaches every host that has the old one.
func withoutPassword(value string) (string, error) {
	if !HasPassword(value) {
		return value, nil
	}
	folder, err := ownFolder(passwordsFolder)
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	name := sha256.Sum256([]byte(password().ReplaceAllString(value, "$1")))
	path := filepath.Join(folder, fmt.Sprintf("%x", name[:6]))
	if err == nil {
		err = atomicfile.Replace(path, []byte(value+"\n"))
	}
	if err != nil {
		return "", fmt.Errorf("the password cannot be kept in your data folder: %w", err)
	}
	return "@" + path, nil
}

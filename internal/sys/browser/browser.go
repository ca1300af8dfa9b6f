// Package browser opens a web page for the person at this machine.
package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Available reports whether there is a desktop, or BROWSER is set.
func Available() bool { return len(launchers(runtime.GOOS, os.Getenv, "")) > 0 }

// Open tries each command in BROWSER, or else the desktop's own. A browser gets
// none of this process's streams, which may carry a protocol, and outlives it.
func Open(url string) error {
	commands := launchers(runtime.GOOS, os.Getenv, url)
	if len(commands) == 0 {
		return errors.New("there is no desktop, and BROWSER is not set")
	}
	var failures []error
	for _, command := range commands {
		err := start(command)
		if err == nil {
			return nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", command[0], err))
	}
	return errors.Join(failures...)
}

func launchers(system string, getenv func(string) string, url string) (commands [][]string) {
	for _, entry := range filepath.SplitList(getenv("BROWSER")) {
		if strings.TrimSpace(entry) != "" {
			commands = append(commands, withURL(entry, url))
		}
	}
	remote := getenv("SSH_CONNECTION") != ""
	switch {
	case commands != nil:
		return commands
	case system == "darwin" && !remote:
		return [][]string{{"/usr/bin/open", url}}
	case system == "windows" && !remote:
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler", url}}
	case getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != "":
		return [][]string{{"xdg-open", url}, {"x-www-browser", url}}
	}
	return nil
}

// withURL reads an entry of BROWSER: a program, or a command line in which %s stands for the address.
func withURL(entry, url string) []string {
	if _, err := exec.LookPath(entry); err == nil {
		return []string{entry, url} // its path may have spaces
	}
	words := strings.Fields(entry)
	if !slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "%s") }) {
		return append(words, url)
	}
	for i, word := range words[1:] {
		words[i+1] = strings.ReplaceAll(strings.Trim(word, `"'`), "%s", url)
	}
	return words
}

// start takes a command that is still running after a moment for the browser itself.
func start(command []string) error {
	const moment = time.Second
	cmd := exec.Command(command[0], command[1:]...)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(moment):
		return nil
	}
}

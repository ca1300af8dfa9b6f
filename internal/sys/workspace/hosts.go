package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file finds the open project under hosts that start a server somewhere else.

// copilotProject reports whether Copilot CLI started this process in a plugin's folder. It names the project
// only in its record of the session.
func copilotProject() (project string, inPlugin bool) {
	if plugin := os.Getenv("COPILOT_PLUGIN_ROOT"); plugin == "" || !sameFolder(plugin, ".") {
		return "", false
	}
	home, _ := Home() // without one, only COPILOT_HOME leads to the record
	state := filepath.Join(cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot")), "session-state")
	var session struct{ Cwd string }
	record, err := os.ReadFile(filepath.Join(state, os.Getenv("COPILOT_AGENT_SESSION_ID"), "workspace.yaml"))
	if err != nil || yaml.Unmarshal(record, &session) != nil {
		return "", true
	}
	return session.Cwd, true
}

// cursorProjects returns the folders that are open in Cursor. It joins them with commas, which a folder's name may
// also have, so the longest reading of the first comes first.
func cursorProjects() (folders []string) {
	parts := strings.Split(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",")
	for n := len(parts); n > 0; n-- {
		folders = append(folders, strings.Join(parts[:n], ","))
	}
	return folders
}

package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/config"
)

// shownSettings returns the keys of the settings that matter to a command. Every
// command accepts them all, but a help that listed them all would bury its own flags.
func shownSettings(cmd *cobra.Command) []string {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	plans := []string{"config", "store", "tenant"}
	models := []string{"model", "prompt_dir", "mcp_config", "max_tool_calls", "methods"}
	formal := []string{"pddl_planner", "pddl_timeout"}
	switch cmd.Name() {
	case "version", "help", "completion", "uninstall":
		return nil
	case "planstep":
		return []string{"config", "store", "workspace", "http"}
	case "serve":
		keys := []string{"config"}
		for _, setting := range config.All() {
			keys = append(keys, setting.Key)
		}
		return keys
	case "install":
		return slices.Concat(plans, models, formal, []string{"workspace", "max_steps", "max_total_steps", "max_attempts", "lease", "check_wait", "open_browser", "on_stop"})
	case "run":
		return slices.Concat(plans, models, formal, []string{"workspace", "max_steps", "max_total_steps", "max_attempts", "lease"})
	case "eval":
		return slices.Concat(models, []string{"config", "max_steps", "max_total_steps", "max_attempts"})
	case "pddl":
		return []string{"config", "pddl_planner"}
	case "solve":
		return []string{"config", "model"}
	case "doctor":
		return slices.Concat(plans, models, []string{"workspace"})
	case "inspect":
		return append(plans, "workspace", "open_browser")
	case "import", "new", "sync":
		return append(plans, "workspace", "max_steps", "max_total_steps")
	case "list", "status":
		return append(plans, "workspace")
	case "validate":
		return []string{"config", "workspace", "max_steps", "max_total_steps"}
	case "trust", "init":
		return []string{"config", "workspace"}
	case "backup":
		return []string{"config", "store"}
	case "migrate":
		return []string{"config", "tenant"}
	case "token":
		return []string{"config", "tokens", "tenant"}
	}
	return plans
}

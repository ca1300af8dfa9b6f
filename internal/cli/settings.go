package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
)

// addSettingFlags gives every command a flag for each setting.
func addSettingFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.String("config", "", "the TOML `file` of settings (default: planstep/config.toml in your config folder)")
	for _, setting := range config.All() {
		usage := setting.Usage
		if setting.Default != "" {
			usage += " (default: " + setting.Default + ")"
		}
		switch {
		case setting.Switch:
			flags.Bool(setting.Flag(), false, usage)
		case setting.List:
			flags.StringSlice(setting.Flag(), nil, usage)
		default:
			flags.String(setting.Flag(), "", usage)
		}
	}
}

// settingFlags returns the --config flag, and the settings given as flags by key.
func settingFlags(cmd *cobra.Command) (file string, flags map[string]string) {
	flags = map[string]string{}
	for _, setting := range config.All() {
		flag := cmd.Flag(setting.Flag())
		if list, ok := flag.Value.(pflag.SliceValue); ok && flag.Changed {
			flags[setting.Key] = strings.Join(list.GetSlice(), ",")
		} else if flag.Changed {
			flags[setting.Key] = flag.Value.String()
		}
	}
	return cmd.Flag("config").Value.String(), flags
}

func loadSettings(cmd *cobra.Command) (config.Settings, error) {
	settings, err := config.Load(settingFlags(cmd))
	settings.HTTP = "" // a command's workspace is its working folder, even where the file sets up an HTTP server
	return settings, err
}

// withApp makes a command's RunE from a function that needs the engine.
func withApp(run func(cmd *cobra.Command, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings(cmd)
		if err != nil {
			return err
		}
		a, err := app.Open(settings)
		if err != nil {
			return err
		}
		defer a.Close()
		return run(cmd, a, args)
	}
}

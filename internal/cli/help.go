package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 80

// commandGroup is some commands under a heading.
type commandGroup struct {
	title string
	names []string
}

// everyday are the commands of the first help, which is to fit a screen of 24 lines.
var everyday = []commandGroup{
	{"Set up:", []string{"install", "init", "doctor"}},
	{"Hand over work, and come back to it:", []string{"run", "review", "diff", "inspect", "show", "list"}},
	{"Decide and steer:", []string{"approve", "deny", "answer", "note"}},
}

// leadingFlags is the annotation that names the flags which a command's help puts first, and apart.
const leadingFlags = "leading flags"

func addHelp(root *cobra.Command) {
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		if cmd == root {
			fmt.Fprint(cmd.OutOrStdout(), firstHelp(root))
		} else {
			fmt.Fprint(cmd.OutOrStdout(), commandHelp(cmd))
		}
	})
	root.InitDefaultHelpCmd() // Cobra's completes the names of commands
	help, _, _ := root.Find([]string{"help"})
	help.Use, help.Short, help.Long = "help [all | COMMAND]", "List every command, or explain one", ""
	help.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.Equal(args, []string{"all"}) {
			_, err := fmt.Fprint(cmd.OutOrStdout(), commandHelp(root))
			return err
		}
		topic, rest, _ := root.Find(args) // every command has Args, so what is not found is left in rest
		if topic.HasSubCommands() && len(rest) > 0 {
			return unknownCommand(topic, rest)
		}
		return topic.Help()
	}
}

func firstHelp(root *cobra.Command) string {
	help := "planstep keeps an agent's plan as checked, durable state.\nUsage:\n  planstep COMMAND [flags]\n\n"
	for _, group := range everyday {
		help += group.listing(root)
	}
	return help + "\n`planstep help all` has every command, and `planstep help COMMAND` its flags.\n" +
		"`planstep serve` is the MCP server, on stdio or with --http.\n"
}

func (g commandGroup) listing(parent *cobra.Command) string {
	lines := g.title + "\n"
	for _, name := range g.names {
		cmd, _, _ := parent.Find([]string{name})
		lines += fmt.Sprintf("  %-10s %s\n", name, cmd.Short)
	}
	return lines
}

// groupsOf sorts a command's sub-commands under their headings.
func groupsOf(cmd *cobra.Command) (groups []commandGroup) {
	for _, group := range append(slices.Clone(cmd.Groups()), &cobra.Group{Title: "Commands:"}) {
		var names []string
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID && !sub.Hidden {
				names = append(names, sub.Name())
			}
		}
		if names != nil {
			groups = append(groups, commandGroup{group.Title, names})
		}
	}
	return groups
}

func commandHelp(cmd *cobra.Command) string {
	sections := []string{wrap(description(cmd), 0) + "\n", "Usage:\n  " + cmd.UseLine() + "\n"}
	if cmd.Example != "" {
		sections = append(sections, "Examples:\n"+cmd.Example+"\n")
	}
	for _, group := range groupsOf(cmd) {
		sections = append(sections, group.listing(cmd))
	}
	cmd.InitDefaultHelpFlag()
	cmd.Flag("help").Usage = "print this help"
	leading, others := ownFlags(cmd)
	if leading != nil {
		sections = append(sections, flagListing("Flags:", leading), flagListing("More flags:", others))
	} else {
		sections = append(sections, flagListing("Flags:", append(others, cmd.Flag("help"))))
	}
	var settings []*pflag.Flag
	for _, key := range shownSettings(cmd) {
		settings = append(settings, cmd.Flag(flagName(key)))
	}
	if settings != nil {
		sections = append(sections, flagListing("Settings, also as PLANSTEP_* variables or in the file:", settings))
	}
	return strings.Join(sections, "\n")
}

// description has a line for each paragraph. In the source, a single line break is only a space.
func description(cmd *cobra.Command) string {
	paragraphs := strings.Split(cmp.Or(cmd.Long, cmd.Short+"."), "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = strings.ReplaceAll(paragraph, "\n", " ")
	}
	return strings.Join(paragraphs, "\n\n")
}

// ownFlags returns a command's flags, without --help and the settings.
func ownFlags(cmd *cobra.Command) (leading, others []*pflag.Flag) {
	for name := range strings.FieldsSeq(cmd.Annotations[leadingFlags]) {
		leading = append(leading, cmd.Flag(name))
	}
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && flag.Name != "help" && !slices.Contains(leading, flag) {
			others = append(others, flag)
		}
	})
	return leading, others
}

func flagListing(title string, flags []*pflag.Flag) string {
	width := 0
	for _, flag := range flags {
		width = max(width, len(flagForm(flag)))
	}
	lines := title + "\n"
	for _, flag := range flags {
		lines += fmt.Sprintf("  %-*s  %s\n", width, flagForm(flag), wrap(flagMeaning(flag), width+4))
	}
	return lines
}

// flagForm is a flag as it is typed, such as "--until TIME".
func flagForm(flag *pflag.Flag) string {
	form := "--" + flag.Name
	if flag.Shorthand != "" {
		form = "-" + flag.Shorthand + ", " + form
	}
	switch value, _ := pflag.UnquoteUsage(flag); {
	case value == "":
		return form
	case flag.NoOptDefVal != "":
		return form + " [" + strings.ToUpper(value) + "]"
	default:
		return form + " " + strings.ToUpper(value)
	}
}

func flagMeaning(flag *pflag.Flag) string {
	_, meaning := pflag.UnquoteUsage(flag)
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
		meaning += " (default: " + strings.Trim(flag.DefValue, "[]") + ")"
	}
	return meaning
}

// wrap breaks text that starts at a column, and indents its later lines to there.
func wrap(words string, column int) string {
	var lines []string
	for paragraph := range strings.SplitSeq(words, "\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && column+utf8.RuneCountInString(line+" "+word) > helpWidth {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimSpace(line + " " + word)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", column))
}

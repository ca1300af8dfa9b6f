package cli

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/tools"
	"github.com/planstep/planstep/validate"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	const path = "../../docs/reference.md"
	r := &reference{t: t, unused: maps.Clone(glossary)}
	r.say("# Reference\n\n[Tools](#tools) · [Commands](#commands) · [Settings](#settings) · [Tables](#tables)")
	r.say("`make reference` writes this page from the code, and `make test` fails when it is stale.")
	r.tools()
	r.commands(newRootCommand())
	r.settings()
	r.tables()
	assert.Empty(t, r.unused, "the glossary explains what the code does not have")

	made := strings.Join(r.blocks, "\n\n") + "\n"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(made), 0o644))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, made, strings.ReplaceAll(string(stored), "\r\n", "\n"), "run make reference")
}

// reference is the page, as it is written.
type reference struct {
	t      *testing.T
	blocks []string
	unused map[string]string
}

func (r *reference) say(format string, args ...any) {
	r.blocks = append(r.blocks, fmt.Sprintf(format, args...))
}

func (r *reference) table(heading string, rows [][]string) {
	lines := []string{"| " + heading + " |", strings.Repeat("|---", len(rows[0])) + "|"}
	for _, row := range rows {
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "|", `\|`)
		}
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	r.say("%s", strings.Join(lines, "\n"))
}

func (r *reference) list(rows [][]string) {
	var lines []string
	for _, row := range rows {
		lines = append(lines, "- "+strings.Join(row, ": "))
	}
	if lines != nil {
		r.say("%s", strings.Join(lines, "\n"))
	}
}

// explain returns the glossary's words for the first of the names that it has.
func (r *reference) explain(names ...string) string {
	for _, name := range names {
		if words, ok := glossary[name]; ok {
			delete(r.unused, name)
			return words
		}
	}
	r.t.Errorf("the glossary lacks %s", names[0])
	return ""
}

func code(words string) string { return "`" + words + "`" }

func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// literal matches what help leaves bare and Markdown sets as code: a flag or a JSON shape. It steps over code.
var literal = regexp.MustCompile("`[^`]*`|" + `\B--[a-z][a-z=-]*|\[?\{(?:[^{}]|\{[^{}]*\})*\}\]?`)

func withCode(help string) string {
	return literal.ReplaceAllStringFunc(help, func(found string) string { return code(strings.Trim(found, "`")) })
}

func (r *reference) tools() {
	a, err := app.Open(config.Settings{Store: filepath.Join(r.t.TempDir(), "plans.db")})
	require.NoError(r.t, err)
	defer a.Close()
	r.say("## Tools\n\nA bold argument is required. One marked † is always accepted, but advertised only where its " +
		"model, method or template is set up.")
	told := map[string]bool{}
	for _, tool := range tools.Definitions(a) {
		r.say("### %s\n\n%s", tool.Name, tool.Description)
		whole, err := hujson.Parse(validate.Schema(tool.Name)) // it keeps the order of the properties
		require.NoError(r.t, err)
		plain, err := hujson.Parse(validate.AdvertisedSchema(tool.Name, func(string) bool { return false }))
		require.NoError(r.t, err)
		r.table("Argument | Type | Meaning", r.arguments(tool.Name, "", whole, &plain, told))
	}
}

// argument is what the page shows of a schema.
type argument struct {
	Type, Description string
	Enum, Required    []string
	Items             *argument
}

// arguments describes an object's properties. Those of a list's items follow it, but a step's fields are told once.
func (r *reference) arguments(
	tool, list string, whole hujson.Value, plain *hujson.Value, told map[string]bool,
) [][]string {
	var object argument
	require.NoError(r.t, json.Unmarshal(whole.Pack(), &object))
	var rows [][]string
	var again []string
	for _, property := range whole.Find("/properties").Value.(*hujson.Object).Members {
		name := property.Name.Value.(hujson.Literal).String()
		var arg argument
		require.NoError(r.t, json.Unmarshal(property.Value.Pack(), &arg))
		shown, advertised := code(list+name), plain.Find("/properties/"+name)
		if slices.Contains(object.Required, name) {
			shown = "**" + shown + "**"
		}
		if advertised == nil {
			shown += " †"
		}
		if list != "" && told[name] && arg.Description == "" && arg.Enum == nil {
			again = append(again, code(name))
			continue
		}
		told[name] = told[name] || list != ""
		meaning := withCode(arg.Description)
		if _, explained := glossary[tool+"."+list+name]; explained || meaning == "" && arg.Enum == nil {
			meaning = r.explain(tool+"."+list+name, name)
		} else if meaning == "" {
			meaning = code(strings.Join(arg.Enum, "`, `"))
		}
		if arg.Items != nil {
			arg.Type = arg.Items.Type + "[]"
		}
		rows = append(rows, []string{shown, arg.Type, meaning})
		if arg.Items != nil && arg.Items.Type == "object" {
			items := *property.Value.Find("/items")
			rows = append(rows, r.arguments(tool, name+"[].", items, advertised.Find("/items"), told)...)
		}
	}
	if again != nil {
		rows = append(rows, []string{code(list + "…"), "", "As in `create_plan`: " + strings.Join(again, ", ")})
	}
	return rows
}

// commandsUnder lists the commands, in the order of `help all`.
func commandsUnder(parent *cobra.Command) (commands []*cobra.Command) {
	for _, group := range groupsOf(parent) {
		for _, name := range group.names {
			cmd, _, _ := parent.Find([]string{name})
			if commands = append(commands, cmd); name != "completion" {
				commands = append(commands, commandsUnder(cmd)...)
			}
		}
	}
	return commands
}

func (r *reference) commands(root *cobra.Command) {
	// A flag that is the same in this many commands is explained once.
	const common = 3
	rowOf := func(flag *pflag.Flag) [2]string { return [2]string{code(flagForm(flag)), withCode(flagMeaning(flag))} }
	flagsOf := func(cmd *cobra.Command) []*pflag.Flag {
		leading, others := ownFlags(cmd)
		return append(leading, others...)
	}
	uses := map[[2]string]int{}
	var shared [][]string
	for _, cmd := range commandsUnder(root) {
		for _, flag := range flagsOf(cmd) {
			row := rowOf(flag)
			if uses[row]++; uses[row] == common {
				shared = append(shared, row[:])
			}
		}
	}
	r.say("## Commands\n\n%s", withCode(description(root)))
	r.say("Every command accepts the [settings](#settings). These flags mean the same wherever they appear:")
	r.list(shared)
	for _, cmd := range commandsUnder(root) {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		var rows [][]string
		for _, flag := range flagsOf(cmd) {
			if row := rowOf(flag); uses[row] < common {
				rows = append(rows, row[:])
			} else if !slices.Contains(strings.Fields(usage), "--"+flag.Name) {
				usage += " [--" + flag.Name + "]"
			}
		}
		r.say("### %s\n\n%s\n\n%s", strings.TrimPrefix(cmd.CommandPath(), "planstep "), code(usage),
			withCode(description(cmd)))
		if cmd.Example != "" {
			r.say("```sh\n%s\n```", strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n"))
		}
		r.list(rows)
	}
}

func (r *reference) settings() {
	r.say("## Settings\n\nEach is taken from its flag, or else its variable, or else its key in the file that " +
		"`--config` or `PLANSTEP_CONFIG` names, by default `config.toml` in the config folder.")
	var rows [][]string
	for _, setting := range config.All() {
		meaning, told, _ := strings.Cut(strings.ReplaceAll(setting.Usage, "`", ""), " (default: ")
		fallback := strings.TrimSuffix(told, ")")
		if setting.Default != "" {
			fallback = code(setting.Default)
		}
		rows = append(rows, []string{
			code(setting.Key), code("--" + setting.Flag()), code(setting.Variable()), cmp.Or(fallback, "none"),
			capital(withCode(meaning)),
		})
	}
	r.table("Key | Flag | Variable | Default | Meaning", rows)
}

func (r *reference) tables() {
	r.say("## Tables\n\nThese keys have no flag or variable. *Yours* is the configuration file, and *project* a "+
		"trusted `%s`.", gate.ProjectFile)
	yours, project := keysOf("", reflect.TypeFor[config.Tables]()), keysOf("", reflect.TypeFor[gate.ProjectTables]())
	var rows [][]string
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(yours, project)))) {
		where := "both"
		if !slices.Contains(project, key) {
			where = "yours"
		} else if !slices.Contains(yours, key) {
			where = "project"
		}
		rows = append(rows, []string{code(key), where, r.explain(key)})
	}
	r.table("Key | File | Meaning", rows)
}

// keysOf lists the dotted keys that a type reads from TOML.
func keysOf(path string, t reflect.Type) (keys []string) {
	switch t.Kind() {
	case reflect.Map:
		return keysOf(path+".NAME", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name := field.Tag.Get("toml"); name != "" || field.Anonymous {
				keys = append(keys, keysOf(strings.Trim(path+"."+name, "."), field.Type)...)
			}
		}
		return keys
	}
	return []string{path}
}

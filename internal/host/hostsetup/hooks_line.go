package hostsetup

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"mvdan.cc/sh/v3/shell"

	"github.com/planstep/planstep/internal/sys/text"
)

var (
	// ourLine knows the binary under any name, by what follows it.
	ourLine = text.LazyRegexp(`^(?:& )?(?:'[^']*'|"[^"]*"|[^\s'"]|\\')+ hook ([a-z-]+)(?: --|$)`)
	capital = text.LazyRegexp(`\B[A-Z]`)
)

func isOurLine(line string) bool {
	match := ourLine().FindStringSubmatch(line)
	return match != nil && slices.Contains(Names(), match[1]) &&
		(strings.Contains(strings.ToLower(line), serverName) || startsThisBinary(line))
}

func startsThisBinary(line string) bool {
	binary, _ := Binary()
	argv := splitLine(line)
	return len(argv) > 0 && sameFile(argv[0], binary)
}

// joinLine writes a command for the shell that a host hands it to.
func joinLine(argv []string, powerShell bool) string {
	quote := text.ShellWord
	if runtime.GOOS == "windows" {
		quote = windowsWord
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(filepath.ToSlash(word))
	}
	if powerShell && words[0][0] == '"' {
		words[0] = "& " + words[0]
	}
	return strings.Join(words, " ")
}

// windowsWord uses the only quotes that cmd, PowerShell and Git's Bash all know.
func windowsWord(word string) string {
	if bare := strings.ReplaceAll(word, ":", ""); text.ShellWord(bare) == bare {
		return word
	}
	return `"` + word + `"`
}

func splitLine(line string) []string {
	argv, _ := shell.Fields(strings.TrimPrefix(line, "& "), nil) // a line that cannot be split has no command
	return argv
}

//go:embed opencode.js
var opencodeScript []byte

const commandInScript = "const command = "

func script(argv []string) []byte {
	return bytes.Replace(opencodeScript, []byte(commandInScript+`["planstep", "hook", "opencode"]`),
		append([]byte(commandInScript), text.JSON(argv)...), 1)
}

func scriptCommand(script []byte) (argv []string) {
	if _, rest, ok := bytes.Cut(script, []byte(commandInScript)); ok {
		_ = json.NewDecoder(bytes.NewReader(rest)).Decode(&argv) // then it is not ours
	}
	return argv
}

// trustedInCodex returns the keys of the hooks that the user has consented to.
func trustedInCodex(m Machine) (keys []string) {
	var settings struct {
		Hooks struct {
			State map[string]struct {
				TrustedHash string `toml:"trusted_hash"`
			}
		}
	}
	_, content, _ := readText(codexPath(m))
	_ = toml.Unmarshal(content, &settings) // the check of the server's entry reports a damaged file
	for key, state := range settings.Hooks.State {
		if state.TrustedHash != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// codexTrusts reports whether Codex has recorded the user's consent to each hook.
func codexTrusts(m Machine, path string, entries []hookEntry) bool {
	trusted := trustedInCodex(m)
	return !slices.ContainsFunc(entries, func(e hookEntry) bool {
		event := strings.ToLower(capital().ReplaceAllString(e.event, "_$0"))
		return !slices.Contains(trusted, fmt.Sprintf("%s:%s:%d:%d", path, event, e.group, e.place))
	})
}

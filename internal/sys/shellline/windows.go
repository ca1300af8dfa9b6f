package shellline

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

var (
	// fileCmdlet matches PowerShell's commands that change files, by their verb.
	fileCmdlet = text.LazyRegexp(`^(set|add|clear|new|out|tee|export|remove|move|rename|copy)-` +
		`(content|item|file|object|csv|clixml)$`)
	// windowsVerbs gives the verb of cmd's commands and PowerShell's aliases.
	windowsVerbs = map[string]string{
		"del": "remove", "erase": "remove", "rd": "remove", "ri": "remove", "move": "move", "mi": "move",
		"ren": "rename", "rni": "rename", "copy": "copy", "cpi": "copy", "ni": "new", "ac": "add", "clc": "clear",
	}
	windowsHome = text.LazyRegexp(`(?i)\$env:(USERPROFILE|HOME)\b|%USERPROFILE%`)
	cmdSwitch   = text.LazyRegexp(`^/[A-Za-z]$`)
)

// windowsVerb returns what a command of PowerShell's or cmd's does to files, or "".
func windowsVerb(program string) string {
	if match := fileCmdlet().FindStringSubmatch(program); match != nil {
		return match[1]
	}
	return windowsVerbs[program]
}

func isWindowsShell(program string) bool {
	return program == "cmd" || program == "powershell" || program == "pwsh"
}

// changeOnWindows notes the files of a command that has such a verb. Parameters such as -Value are no paths.
func (l *Line) changeOnWindows(verb string, args []string) {
	const switches = "-force -recurse -append -nonewline -passthru -confirm -whatif -verbose -noclobber -fo -r -rec"
	var sources, target, unnamed []string
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], ":")
		switch name = strings.ToLower(name); {
		case cmdSwitch().MatchString(args[i]), among(switches)(name):
			continue
		case !isFlag(name):
			name, value = "", args[i]
		case !joined && i+1 < len(args):
			i++
			value = args[i]
		}
		for strings.HasSuffix(value, ",") && i+1 < len(args) {
			i++
			value += args[i]
		}
		switch {
		case name == "":
			unnamed = append(unnamed, value)
		case strings.HasSuffix(name, "path"), name == "-name":
			sources = append(sources, windowsPaths(value)...)
		case strings.HasPrefix(name, "-dest"), name == "-newname":
			target = windowsPaths(value)
		}
	}
	if sources == nil && len(unnamed) > 0 {
		sources, unnamed = windowsPaths(unnamed[0]), unnamed[1:]
	}
	if target == nil && len(unnamed) > 0 {
		target = windowsPaths(unnamed[0])
	}
	switch verb {
	case "copy":
		l.transfer("cp", slices.Concat(sources, target))
	case "move", "rename":
		l.transfer("mv", slices.Concat(sources, target))
	case "remove":
		l.remove(sources...)
	default:
		l.write(sources...)
	}
}

func windowsPaths(list string) []string {
	return strings.Split(strings.ReplaceAll(list, `\`, "/"), ",")
}

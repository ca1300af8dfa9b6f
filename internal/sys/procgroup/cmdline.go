package procgroup

import (
	"slices"
	"strings"
)

// lineForCmd returns the command line for a call of Windows' cmd that has quotes after /c, and nothing for any
// other call. cmd does not know the \" that escape writes for a quote, and would pass it on as it is.
func lineForCmd(args []string, escape func(string) string) string {
	program := strings.ToLower(args[0][strings.LastIndexAny(args[0], `\/`)+1:])
	at := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "/c") })
	quoted := func(arg string) bool { return strings.Contains(arg, `"`) }
	if strings.TrimSuffix(program, ".exe") != "cmd" || at < 0 || !slices.ContainsFunc(args[at:], quoted) {
		return ""
	}
	words := slices.Clone(args)
	for i, word := range words {
		if !quoted(word) {
			words[i] = escape(word)
		}
	}
	// With /s, cmd takes off the outer quotes and leaves every other one alone.
	return strings.Join(words[:at], " ") + ` /s /c "` + strings.Join(words[at+1:], " ") + `"`
}

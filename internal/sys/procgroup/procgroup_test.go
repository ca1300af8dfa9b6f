package procgroup

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCmdGetsItsQuotesAsWritten(t *testing.T) {
	escape := func(arg string) string {
		if strings.Contains(arg, " ") {
			return `"` + arg + `"`
		}
		return arg
	}
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{`C:\Windows\CMD.EXE`, "/d", "/C", `"a b.exe" "c"`}, `C:\Windows\CMD.EXE /d /s /c ""a b.exe" "c""`},
		{[]string{"cmd", "/c", "find", `"a b"`, "my file"}, `cmd /s /c "find "a b" "my file""`},
		{[]string{"cmd", "/c", `C:\my tools\test.exe`}, ""},
		{[]string{"cmd", `"a"`}, ""},
		{[]string{"notcmd.exe", "/c", `"a"`}, ""},
	} {
		assert.Equal(t, c.want, lineForCmd(c.args, escape), c.args)
	}
}

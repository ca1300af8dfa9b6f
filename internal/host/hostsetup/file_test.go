package hostsetup

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sample = Entry{Command: "/bin/planstep", Args: []string{"serve"}}

// fileWith is a host's configuration file with the given text, in a scratch folder.
func fileWith(t *testing.T, hostName, text string) File {
	t.Helper()
	host, err := Find(hostName)
	require.NoError(t, err)
	file := File{Host: host, Path: filepath.Join(t.TempDir(), "config"), Backups: t.TempDir()}
	require.NoError(t, os.WriteFile(file.Path, []byte(text), 0o644))
	return file
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestEveryHostReadsBackWhatWasInstalled(t *testing.T) {
	awkward := Entry{Command: `C:\Program Files\"plan" & <step>` + "\x7f\t.exe", Args: []string{"serve", "--store", "/données/计划.db"}}
	for _, host := range Hosts() {
		t.Run(host.Name, func(t *testing.T) {
			file := host.UserFile(machine("linux", t.TempDir(), nil))
			file.Backups = t.TempDir()
			change, err := file.Uninstall()
			require.NoError(t, err)
			assert.Equal(t, Change{}, change)
			assert.NoFileExists(t, file.Path)

			change, err = file.Install(awkward)
			require.NoError(t, err)
			assert.Equal(t, Change{Written: true}, change)
			entry, err := file.Entry()
			require.NoError(t, err)
			assert.Equal(t, awkward.Command, entry.Command)
			assert.Equal(t, awkward.Args, entry.Args)

			change, err = file.Install(awkward)
			require.NoError(t, err)
			assert.Equal(t, Change{}, change, "a repeat writes nothing")

			_, err = file.Uninstall()
			require.NoError(t, err)
			entry, err = file.Entry()
			require.NoError(t, err)
			assert.Nil(t, entry)
		})
	}
}

func TestInstallChangesOnlyTheEntryAndUninstallUndoesIt(t *testing.T) {
	const table = "[mcp_servers.planstep]\ncommand = \"/bin/planstep\"\nargs = [\"serve\"]\n"
	const inline = `"planstep": {"command": "/bin/planstep", "args": ["serve"]}`
	cases := []struct{ name, host, before, after string }{
		{
			"comments and tabs", "gemini",
			"// mine\n{\n\t\"mcpServers\": {\n\t\t\"a\": {\"command\":\"x\"} // keep\n\t\t/* last */\n\t},\n\t\"n\": 1e400\n} // end",
			"// mine\n{\n\t\"mcpServers\": {\n\t\t\"a\": {\"command\":\"x\"}, // keep\n\t\t/* last */\n" +
				"\t\t\"planstep\": {\n\t\t\t\"command\": \"/bin/planstep\",\n\t\t\t\"args\": [\"serve\"]\n\t\t}\n\t},\n\t\"n\": 1e400\n} // end",
		},
		{
			"byte order mark, CRLF, trailing comma, no section", "gemini",
			"\uFEFF{\r\n \"a\": 1,\r\n}\r\n",
			"\uFEFF{\r\n \"a\": 1,\r\n \"mcpServers\": {\r\n  \"planstep\": {\r\n   \"command\": \"/bin/planstep\",\r\n   \"args\": [\"serve\"]\r\n  }\r\n },\r\n}\r\n",
		},
		{"one line", "gemini", `{"a":1}`, `{"a":1, "mcpServers": {` + inline + `}}`},
		{"null section", "gemini", `{"mcpServers":null}`, `{"mcpServers":{` + inline + `}}`},
		{"repeated section", "gemini", `{"mcpServers":{},"mcpServers":{}}`, `{"mcpServers":{},"mcpServers":{` + inline + `}}`},
		{
			"a project's own servers", "gemini",
			`{"projects":{"mcpServers":{"planstep":1}}}`,
			`{"projects":{"mcpServers":{"planstep":1}}, "mcpServers": {` + inline + `}}`,
		},
		{"empty TOML", "codex", "", table},
		{"TOML without a last line ending", "codex", "model = 'm' # mine", "model = 'm' # mine\n\n" + table},
		{"TOML with CRLF", "codex", "a = 1\r\n", "a = 1\r\n\r\n" + strings.ReplaceAll(table, "\n", "\r\n")},
		{"the header inside a string", "codex", "s = '''\n[mcp_servers.planstep]\n'''\n", "s = '''\n[mcp_servers.planstep]\n'''\n\n" + table},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := fileWith(t, c.host, c.before)
			change, err := file.Install(sample)
			require.NoError(t, err)
			assert.Equal(t, c.after, textOf(t, file.Path))
			assert.Equal(t, c.before, textOf(t, change.Backup))

			change, err = file.Uninstall()
			require.NoError(t, err)
			assert.Equal(t, c.before, textOf(t, file.Path))
			assert.Equal(t, c.after, textOf(t, change.Backup))
		})
	}
}

func TestInstallKeepsWhatAPersonAddedToTheEntry(t *testing.T) {
	cases := []struct{ name, host, before, after string }{
		{
			"JSON", "gemini",
			`{"mcpServers":{"planstep":{"trust":true,"command":"old" /* moved */,"args":[ "serve" ]}}}`,
			`{"mcpServers":{"planstep":{"trust":true,"command":"/bin/planstep" /* moved */,"args":[ "serve" ]}}}`,
		},
		{
			"TOML table", "codex",
			"[mcp_servers.\"planstep\"]\n  command = 'old' # moved\n[mcp_servers.planstep.env]\nA = 'b'\n",
			"[mcp_servers.\"planstep\"]\n  command = \"/bin/planstep\" # moved\n  args = [\"serve\"]\n[mcp_servers.planstep.env]\nA = 'b'\n",
		},
		{
			"TOML list over several lines", "codex",
			"[mcp_servers.planstep]\nargs = [\n 'x',\n]\ncommand = '/bin/planstep'",
			"[mcp_servers.planstep]\nargs = [\"serve\"]\ncommand = '/bin/planstep'",
		},
		{
			"TOML inline table", "codex",
			"[mcp_servers]\nplanstep = { command = 'old', env = { A = 'b' } }\n",
			"[mcp_servers]\nplanstep = { command = \"/bin/planstep\", env = { A = 'b' }, args = [\"serve\"] }\n",
		},
		{
			"TOML dotted keys", "codex",
			"mcp_servers.planstep.command = 'old'\n",
			"mcp_servers.planstep.command = \"/bin/planstep\"\nmcp_servers.planstep.args = [\"serve\"]\n",
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := fileWith(t, c.host, c.before)
			_, err := file.Install(sample)
			require.NoError(t, err)
			assert.Equal(t, c.after, textOf(t, file.Path))
		})
	}
}

func TestUninstallKeepsTheNeighbours(t *testing.T) {
	cases := []struct{ name, host, before, after string }{
		{"first", "vscode", "{\"servers\": {\n // ours\n \"planstep\": {},\n \"b\": {}\n}}", "{\"servers\": {\n // ours\n \"b\": {}\n}}"},
		{"last", "vscode", "{\"servers\": {\"a\": {}, // a\n \"planstep\": {} }}", "{\"servers\": {\"a\": {} // a\n }}"},
		{"only", "vscode", "{\"servers\": {\n \"planstep\": {}\n}}", `{"servers": {}}`},
		{"twice", "vscode", `{"servers": {"planstep": 1, "a": 2, "planstep": 3}}`, `{"servers": { "a": 2}}`},
		{
			"TOML in two places", "codex",
			"a = 1\n\n[mcp_servers.planstep]\nargs = [\n 'x',\n]\n\n# the next one\n[mcp_servers.planstep2]\nb = 2\n\n[mcp_servers.planstep.env]\nA = 'b'\n",
			"a = 1\n\n# the next one\n[mcp_servers.planstep2]\nb = 2\n",
		},
		{"TOML inline", "codex", "[mcp_servers]\nplanstep = { command = 'x' }\nb = {}\n", "[mcp_servers]\nb = {}\n"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := fileWith(t, c.host, c.before)
			_, err := file.Uninstall()
			require.NoError(t, err)
			assert.Equal(t, c.after, textOf(t, file.Path))
		})
	}
}

func TestUninstallKeepsEditsMadeSinceTheBackup(t *testing.T) {
	file := fileWith(t, "codex", "model = 'old'\n")
	_, err := file.Install(sample)
	require.NoError(t, err)
	edited := strings.Replace(textOf(t, file.Path), "old", "new", 1)
	require.NoError(t, os.WriteFile(file.Path, []byte(edited), 0o644))

	_, err = file.Uninstall()
	require.NoError(t, err)
	assert.Equal(t, "model = 'new'\n", textOf(t, file.Path))
}

func TestAFileThatCannotBeEditedIsLeftAlone(t *testing.T) {
	cases := []struct{ host, text, cause string }{
		{"cursor", "{\n  \"a\": ]\n}", "not valid JSON: line 2, column 8"},
		{"cursor", "[]", "not a JSON object"},
		{"cursor", `{"mcpServers": []}`, `"mcpServers" is not a JSON object`},
		{"cursor", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"codex", "a = 1\nb = \n", "not valid TOML: line 2"},
		{"codex", "a = 1\nb\u00a0= 2\n", "line 2, column 2: a no-break space (U+00A0) does not belong here"},
		{"codex", "a = “b”\n", "line 1, column 5: U+201C"},
		{"cursor", "{“a”: 1}", "line 1, column 2: invalid character '“'"},
		{"codex", "mcp_servers = 1", `"mcp_servers" is not a TOML table`},
		{"codex", "mcp_servers = { planstep = {} }", "give each server its own [mcp_servers.NAME] table"},
	}
	for _, c := range cases {
		t.Run(c.cause, func(t *testing.T) {
			file := fileWith(t, c.host, c.text)
			_, err := file.Install(sample)
			require.ErrorContains(t, err, c.cause)
			require.ErrorContains(t, err, file.Path)
			_, err = file.Uninstall()
			require.ErrorContains(t, err, c.cause)
			assert.Equal(t, c.text, textOf(t, file.Path))
			assert.NoFileExists(t, file.backupPath())
		})
	}
}

func TestInstallRefuses(t *testing.T) {
	t.Run("to turn a remote entry into a local one", func(t *testing.T) {
		_, err := fileWith(t, "gemini", `{"mcpServers":{"planstep":{"httpUrl":"http://127.0.0.1:1/mcp"}}}`).Install(sample)
		require.ErrorContains(t, err, "uninstall first")
	})
	t.Run("a read-only file", func(t *testing.T) {
		file := fileWith(t, "gemini", "{}")
		require.NoError(t, os.Chmod(file.Path, 0o444))
		_, err := file.Install(sample)
		require.ErrorContains(t, err, "read-only")
		assert.Equal(t, "{}", textOf(t, file.Path))
	})
	t.Run("a path that would be written as another", func(t *testing.T) {
		_, err := fileWith(t, "gemini", "{}").Install(Entry{Command: "/caf\xe9/planstep"})
		require.ErrorContains(t, err, "not valid UTF-8")
	})
}

func TestInstallKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and symbolic links")
	}
	modeOf := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	target := fileWith(t, "cursor", "{}")
	require.NoError(t, os.Chmod(target.Path, 0o640))
	link := File{Host: target.Host, Path: filepath.Join(filepath.Dir(target.Path), "link"), Backups: target.Backups}
	require.NoError(t, os.Symlink("config", link.Path))

	change, err := link.Install(sample)
	require.NoError(t, err)
	assert.Equal(t, os.ModeSymlink, modeOf(link.Path).Type())
	assert.Contains(t, textOf(t, target.Path), sample.Command)
	assert.Equal(t, os.FileMode(0o640), modeOf(target.Path))
	assert.Equal(t, os.FileMode(0o600), modeOf(change.Backup), "hosts keep keys in these files")

	require.NoError(t, os.Remove(target.Path))
	_, err = link.Install(sample)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), modeOf(target.Path), "a dangling link gets its target, and a new file is private")

	left, err := os.ReadDir(filepath.Dir(target.Path))
	require.NoError(t, err)
	assert.Len(t, left, 2, "the file and the link")
}

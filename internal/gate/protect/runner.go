package protect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// runner is what decides how some commands run the tests, in one version of a project's files.
type runner struct {
	// read returns false for a file that does not exist.
	read func(file string) (string, bool)
	// parts has, for each file that a command leads to, the part of it that matters.
	parts map[string]string
	// tools are the names of those that are run, of the table in tools.go.
	tools []string

	followed map[string]bool
}

func runnerOf(commands [][]string, read func(string) (string, bool)) *runner {
	r := &runner{read: read, parts: map[string]string{}, followed: map[string]bool{}}
	for _, words := range commands {
		r.follow(".", words, false)
	}
	return r
}

// once is true the first time that something is followed.
func (r *runner) once(what ...string) bool {
	key := strings.Join(what, "\x00")
	first := !r.followed[key]
	r.followed[key] = true
	return first
}

var (
	interpreter = re(`^((ba|z|da)?sh|python[\d.]*|node|tsx|ts-node|deno|ruby|perl|pwsh|powershell)$`)
	shell       = re(`^(ba|z|da)?sh$`)
	commandFlag = re(`^-[a-z]*c$`)
	assignment  = re(`^\w+=`)
	aboutTests  = re(`(?i)test|check|suite|verify|\bci\b`)
	separators  = re("[;&|()`\n]+")
	commentLine = re(`(?m)^\s*#.*`)
)

// followLine reads shell commands loosely, since it only looks for the names of tools and files.
func (r *runner) followLine(dir, commands string, inScript bool) {
	commands = commentLine().ReplaceAllString(strings.ReplaceAll(commands, "\\\n", " "), "")
	for _, command := range separators().Split(commands, -1) {
		words := strings.Fields(strings.NewReplacer(`"`, "", `'`, "").Replace(command))
		if len(words) == 2 && words[0] == "cd" && !strings.ContainsAny(words[1], "$~") {
			dir = path.Join(dir, words[1])
		}
		r.follow(dir, words, inScript)
	}
}

// follow notes what a command leads to. What a script runs may be the product, so there only a script whose name
// speaks of tests is followed.
func (r *runner) follow(dir string, words []string, inScript bool) {
	expectsScript, expectsProgram := false, true
	for i, word := range words {
		program := strings.TrimSuffix(strings.TrimSuffix(path.Base(word), ".exe"), ".cmd")
		switch rest := words[i+1:]; {
		case program == "make" || program == "gmake":
			r.followMake(dir, rest)
		case program == "npm" || program == "pnpm" || program == "yarn" || program == "bun":
			r.followPackage(dir, rest)
		case shell.matches(program) && len(rest) > 1 && commandFlag.matches(rest[0]):
			r.followLine(dir, strings.Join(rest[1:], " "), inScript)
			return
		case (word == "-c" || word == "--config") && len(rest) > 0:
			r.noteFile(path.Join(dir, rest[0]))
		case strings.HasPrefix(word, "--config="):
			r.noteFile(path.Join(dir, strings.TrimPrefix(word, "--config=")))
		case expectsScript && !strings.HasPrefix(word, "-"), expectsProgram && strings.ContainsAny(word, `/\`):
			if !inScript || aboutTests.matches(word) {
				r.followScript(dir, path.Join(dir, strings.ReplaceAll(word, `\`, "/")))
			}
		}
		if _, known := tools[program]; known && !slices.Contains(r.tools, program) {
			r.tools = append(r.tools, program)
		}
		expectsScript = interpreter.matches(program) || expectsScript && strings.HasPrefix(word, "-") && word != "-m"
		expectsProgram = expectsProgram && (assignment.matches(word) || word == "exec" || word == "env")
	}
}

func (r *runner) noteFile(file string) (content string) {
	content, exists := r.read(file)
	if exists {
		r.parts[file] = "=" + content
	}
	return content
}

func (r *runner) followScript(dir, file string) {
	if !r.once("script", file) {
		return
	}
	content := r.noteFile(file)
	firstLine, _, _ := strings.Cut(content, "\n")
	if path.Ext(file) == ".sh" || strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh") {
		r.followLine(dir, content, true)
	}
}

// flagValue returns the value of one of some flags, and the other words.
func flagValue(words []string, flags ...string) (value string, others []string) {
	for i := 0; i < len(words); i++ {
		flag, joined, isJoined := strings.Cut(words[i], "=")
		switch {
		case !slices.Contains(flags, flag):
			others = append(others, words[i])
		case isJoined:
			value = joined
		case i+1 < len(words):
			i++
			value = words[i]
		}
	}
	return value, others
}

// followPackage notes the scripts of package.json that some words name.
func (r *runner) followPackage(dir string, words []string) {
	folder, words := flagValue(words, "--prefix", "--cwd", "--dir", "-C")
	dir = path.Join(dir, folder)
	if !slices.Contains(r.tools, "npm") {
		r.tools = append(r.tools, "npm")
	}
	file := path.Join(dir, "package.json")
	content, _ := r.read(file)
	scripts := scriptsOf(content)
	for _, word := range words {
		if word == "t" {
			word = "test"
		}
		for _, name := range sortedKeys(scripts) {
			named, _ := path.Match(word, name) // run-s takes patterns
			if (named || name == "pre"+word || name == "post"+word) && r.once(file, name) {
				r.parts[file] += name + "=" + scripts[name] + "\n"
				r.followLine(dir, scriptRunners().ReplaceAllString(scripts[name], "npm run "), false)
			}
		}
	}
}

var scriptRunners = re(`\b(npm-run-all|run-[sp]) |\bnpm:`)

func scriptsOf(manifest string) map[string]string {
	var parsed struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(strings.TrimPrefix(manifest, "\ufeff")), &parsed) // a broken one has no scripts
	return parsed.Scripts
}

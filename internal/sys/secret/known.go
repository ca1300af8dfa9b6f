package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/planstep/planstep/internal/sys/text"
)

// known is one spelling of a secret. A value that honest text may hold too, such as a word, is
// hidden only after its variable's name.
type known struct{ value, after string }

var added struct {
	sync.Mutex
	secrets []known
}

// Add makes a secret known that no variable's name gives away, such as a key that was read from a file.
// A plain word, like the stand-in key "ollama", stays readable.
func Add(value string) { add(spellings("", value)) }

// AddVariable makes known what is secret in a variable or header that only another program is given.
func AddVariable(name, value string) { add(inVariable(name, value)) }

func add(secrets []known) {
	added.Lock()
	defer added.Unlock()
	for _, secret := range secrets {
		if !slices.Contains(added.secrets, secret) {
			added.secrets = append(added.secrets, secret)
		}
	}
}

func allKnown() (secrets []known) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		secrets = append(secrets, inVariable(name, value)...)
	}
	added.Lock()
	defer added.Unlock()
	return append(secrets, added.secrets...)
}

func inVariable(name, value string) (secrets []known) {
	if value = strings.TrimSpace(value); name != "" && holdsSecret(name, value) {
		secrets = spellings(name, value)
	}
	for _, at := range passwordsIn(value) {
		password := value[at.start:at.end]
		decoded, _ := url.PathUnescape(password) // empty, and so ignored, if it was not escaped
		secrets = slices.Concat(secrets, spellings("", password), spellings("", decoded))
	}
	return secrets
}

var (
	secretName = text.LazyRegexp(`(SECRET|PASSWORD|PASSWD|PASSPHRASE|TOKEN|CREDENTIAL|API_?KEY)S?(_|\d|$)|_(PWD|PASS)$`)
	// doubtfulName holds a secret only if its value is not ordinary: SORT_KEY=name is none.
	doubtfulName = text.LazyRegexp(`(^|_)(KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK(_URL)?)_?\d*$`)
	// aboutSecret is a name that tells where or what a secret is, and not the secret.
	aboutSecret = text.LazyRegexp(`_(FILE|PATH|DIR|NAME|ID|ENV|TYPE|HEADER|ENDPOINT|(TOKEN|KEY)_UR[LI])$|` +
		`PUBLIC|^GIT_CONFIG_KEY`)
	// issuedKey is a secret under any name, since its issuer starts it with a mark that says so.
	issuedKey     = text.LazyRegexp(`^([sr]k_live_|sk-(ant|proj)-|gh[pousr]_|github_pat_|glpat-|xox[abp]-)[\w-]{16,}$`)
	switchOrCount = text.LazyRegexp(`(?i)^(true|false|yes|no|on|off|none|null|\d{0,5})$`)
	// ordinary is short, a number, or a few words.
	ordinary = text.LazyRegexp(`^(.{0,5}|[\d.]{0,11}|[A-Za-z]?[a-z _.-]{0,14}|[A-Z _]{0,15})$`)
)

func holdsSecret(name, value string) bool {
	name = strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	named := secretName().MatchString(name) || doubtfulName().MatchString(name) && !isOrdinary(value)
	return issuedKey().MatchString(value) || named && !aboutSecret().MatchString(name) &&
		!switchOrCount().MatchString(value) && !placeholder().MatchString(value) && !isPath(value)
}

func isOrdinary(value string) bool {
	return ordinary().MatchString(value) && !strings.HasPrefix(value, "sk-")
}

// isPath asks the disk about an absolute path, since a key in base64 may start with a slash too.
func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/")
	}
	first, _, _ := strings.Cut(strings.TrimLeft(filepath.ToSlash(value), "/"), "/")
	_, err := os.Stat("/" + first)
	return err == nil || filepath.VolumeName(value) != ""
}

// spellings returns the value as it is, and as it is escaped in JSON and in a URL.
func spellings(name, value string) (secrets []known) {
	if isOrdinary(value) {
		if name == "" {
			return nil
		}
		return []known{{value, name}}
	}
	quoted := strconv.Quote(value)
	forms := []string{value, quoted[1 : len(quoted)-1], strings.ReplaceAll(value, "/", `\/`), url.QueryEscape(value)}
	// The lines of a private key may be printed indented, and a token without its "Bearer".
	const shortestPart = 16
	tooShort := func(part string) bool { return len(part) < shortestPart }
	forms = append(forms, slices.DeleteFunc(strings.Fields(value), tooShort)...)
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		secrets = append(secrets, known{value: form})
	}
	return secrets
}

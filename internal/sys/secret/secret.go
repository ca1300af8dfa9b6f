// Package secret masks secrets in text that planstep stores, prints or gives to a model.
//
// It knows the values of this process's secret-looking variables, and whatever was added. Like the
// environment, that knowledge belongs to the whole process.
package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// Mark stands where a secret was. Nobody else writes it, so a text that has it is known to have lost something.
// It has no space or colon, since masking it again must change nothing.
const Mark = "[redacted-by-planstep]"

// Mask is for what another program printed. It hides the known secrets, and those that show by their shape:
// a password in a URL or a connection string, and a line such as API_KEY=value.
// Mask before cutting, since half a secret is not recognised.
func Mask(output string) string {
	return hide(output, 0, append(knownIn(output, allKnown()), shapedIn(output)...))
}

// MaskKnown hides only the known secrets. It is for what a person or a model wrote, such as code or a tool's
// arguments, where a URL with a password is there on purpose and must stay as it is.
func MaskKnown(written string) string {
	return hide(written, 0, knownIn(written, allKnown()))
}

// span is the place of a secret in a text.
type span struct{ start, end int }

// hide returns s[from:] with one mark for each run of spans that overlap.
func hide(s string, from int, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	for _, secret := range spans {
		if secret.end <= from {
			continue
		}
		if secret.start >= from || masked.Len() == 0 {
			masked.WriteString(s[from:max(from, secret.start)] + Mark)
		}
		from = secret.end
	}
	return masked.String() + s[from:]
}

func knownIn(s string, secrets []known) (spans []span) {
	for _, secret := range secrets {
		for at := 0; ; at++ {
			i := strings.Index(s[at:], secret.value)
			if i < 0 {
				break
			}
			at += i
			if strings.HasSuffix(strings.TrimRight(s[:at], `=:>"'\ `), secret.after) {
				spans = append(spans, span{at, at + len(secret.value)})
			}
		}
	}
	return spans
}

var (
	// The password runs to the last @, since people leave one in it unescaped.
	urlPassword = text.LazyRegexp(`://([^\s:/?#@"'<>]*):([^\s/?#"<>]+)@|[?&](?i:password)=()([^\s&#"'<>\\]+)`)
	// keywordPassword follows another keyword of a connection string, as in "host=db password=x" or "Uid=me;Pwd=x".
	keywordPassword = text.LazyRegexp(`\w=[^\s;,=]+(?: +|; *)(?i:password|pwd)=([^\s;"'\\]+)`)
	// assignment starts a line, also within a JSON string, as env, export -p and a shell's trace print it.
	assignment = text.LazyRegexp(`(?m)(?:^|\\n|")(?:export |declare -x |\++ )?([A-Z][A-Z0-9_]*)=` +
		`(?:\\?["'])?((?:[^\s"'\\]|\\[^nr"])+)`)
	// placeholder is a variable, a blank to fill in, or the start of code that fetches the value.
	placeholder = text.LazyRegexp(`(?i)^(\$[{(].*|\$[a-z_]+|[a-z_.]+[(\[]|` +
		`[{<].*[}>]|%[svq]|[*x.…]+|pass(word)?|\[redacted[a-z-]*\])$`)
)

func shapedIn(s string) []span {
	spans := passwordsIn(s)
	for _, at := range assignment().FindAllStringSubmatchIndex(s, -1) {
		if name, value := s[at[2]:at[3]], s[at[4]:at[5]]; holdsSecret(name, value) {
			spans = append(spans, span{at[4], at[5]})
		}
	}
	return spans
}

func passwordsIn(s string) (spans []span) {
	if strings.Count(s, "=") > 1 {
		for _, at := range keywordPassword().FindAllStringSubmatchIndex(s, -1) {
			if password := s[at[2]:at[3]]; !placeholder().MatchString(password) && !isPath(password) {
				spans = append(spans, span{at[2], at[3]})
			}
		}
	}
	if !strings.Contains(s, "://") {
		return spans
	}
	for _, at := range urlPassword().FindAllStringSubmatchIndex(s, -1) {
		if at[2] < 0 {
			at = at[4:] // it is in the query
		}
		// One that repeats the user's name, as in postgres:postgres, is given away by that name.
		if user, password := s[at[2]:at[3]], s[at[4]:at[5]]; password != user && !placeholder().MatchString(password) {
			spans = append(spans, span{at[4], at[5]})
		}
	}
	return spans
}

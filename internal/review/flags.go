package review

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
)

// largestUsual is the size past which a file is seldom one that somebody wrote.
const largestUsual = 1 << 20

var (
	secretName = text.LazyRegexp(`^(\.env\..*|.*\.(env|p12|pfx|jks|keystore|ppk|kdbx|tfstate|key)|` +
		`id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|` +
		`\.(netrc|pgpass|pypirc|htpasswd|git-credentials))$`)
	sampleName = text.LazyRegexp(`(^|[._-])(example|sample|template|dist|defaults)([._-]|$)`)
	// credential is tried only on a file that has one of its beginnings, which are far quicker to find.
	beginnings = strings.Fields("-----BEGIN AKIA AIza npm_ ghp_ gho_ ghs_ github_pat_ glpat- sk-ant- sk-proj- sk_live_ xox")
	credential = text.LazyRegexp(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\n)+[\w+/:-]+|\bAKIA[0-9A-Z]{16}\b|` +
		`\bAIza[\w-]{35}|\bnpm_[A-Za-z0-9]{36}\b|` +
		`\b(gh[pos]_|github_pat_|glpat-|sk-ant-|sk-proj-|sk_live_|xox[bp]-)[\w-]{20,}`)
)

func (f *File) flagName() {
	if name := strings.ToLower(path.Base(f.Path)); !f.Deleted && secretName().MatchString(name) &&
		!sampleName().MatchString(name) {
		f.Flag, f.Why = LooksSecret, "is named like a file of secrets"
	}
}

// flagContent is given the start of a file before and after its change. Only what the change brought is flagged.
func (f *File) flagContent(now repo.Entry, before, after []byte) {
	has := func(beginning string) bool { return bytes.Contains(after, []byte(beginning)) }
	isNew := func(found []byte) bool { return !bytes.Contains(before, found) }
	holdsKnown := func(content []byte) bool { return secret.MaskKnown(string(content)) != string(content) }
	switch {
	case slices.ContainsFunc(beginnings, has) && slices.ContainsFunc(credential().FindAll(after, -1), isNew):
		f.Flag, f.Why = LooksSecret, "seems to hold a private key or a token"
	case holdsKnown(after) && !holdsKnown(before):
		f.Flag, f.Why = LooksSecret, "holds a secret of your environment"
	case f.Flag != "":
	case now.Mode == repo.Noted:
		f.Flag, f.Why = VeryLarge, "is very large, or cannot be read"
	case len(after) > largestUsual && len(before) <= largestUsual:
		f.Flag, f.Why = VeryLarge, "is very large, over 1 MB"
	}
}

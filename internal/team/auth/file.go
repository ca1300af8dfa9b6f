package auth

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/atomicfile"
	"github.com/planstep/planstep/internal/sys/text"
)

// tokenPrefix lets people and secret scanners tell what a token is for.
const tokenPrefix = "planstep_"

// Token is all that is shown of a token after it has been made.
type Token struct {
	Name    string    `json:"name"`
	Tenant  string    `json:"tenant"`
	Role    string    `json:"role"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
}

// Expired reports whether the token's time is up.
func (t Token) Expired() bool { return !t.Expires.IsZero() && !time.Now().Before(t.Expires) }

func (t Token) principal() (engine.Principal, error) {
	role, err := engine.ParseRole(t.Role)
	return engine.Principal{Name: t.Name, Tenant: engine.TenantNamed(t.Tenant), Role: role},
		errors.Join(vetName("name", t.Name), vetName("tenant", t.Tenant), err)
}

func vetName(what, name string) error {
	const longest = 256
	if name == "" || name != text.Line(name) || utf8.RuneCountInString(name) > longest {
		return fmt.Errorf("the %s must be one line of 1 to %d printable characters with no stray spaces, not %s", what, longest, text.Quote(name))
	}
	return nil
}

type entry struct {
	Token
	Hash string `json:"sha256"`
}

// hash needs no salt or stretching, because a token is 130 random bits.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

type contents struct {
	Tokens []entry `json:"tokens"`
}

// File is the path of a JSON file of tokens, which holds only their hashes.
type File string

// List returns the tokens in the order in which they were added.
func (f File) List() ([]Token, error) {
	entries, err := f.read()
	tokens := make([]Token, len(entries))
	for i, e := range entries {
		tokens[i] = e.Token
	}
	return tokens, err
}

// Add makes a token, and the file if there is none. It returns the secret, which is not kept.
func (f File) Add(ctx context.Context, token Token) (secret string, err error) {
	if _, err := token.principal(); err != nil {
		return "", err
	}
	if err := f.vet(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return "", err
	}
	secret = tokenPrefix + rand.Text()
	err = f.edit(ctx, func(entries []entry) ([]entry, error) {
		if slices.ContainsFunc(entries, func(e entry) bool { return e.Name == token.Name && e.Tenant == token.Tenant }) {
			return nil, fmt.Errorf("the tenant %s already has a token named %s; revoke it first, or choose another name", text.Quote(token.Tenant), text.Quote(token.Name))
		}
		return append(entries, entry{token, hash(secret)}), nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// Revoke removes the token with a name. The tenant may be empty if only one has such a token.
func (f File) Revoke(ctx context.Context, name, tenant string) (revoked Token, err error) {
	if _, err := f.read(); err != nil {
		return revoked, err // a misspelt path must not pass for a file without that token
	}
	named := func(e entry) bool { return e.Name == name && (tenant == "" || e.Tenant == tenant) }
	err = f.edit(ctx, func(entries []entry) ([]entry, error) {
		var tenants []string
		for _, e := range entries {
			if named(e) {
				revoked, tenants = e.Token, append(tenants, e.Tenant)
			}
		}
		switch len(tenants) {
		case 0:
			return nil, errors.New("there is no such token; `planstep token list` shows their names and tenants")
		case 1:
			return slices.DeleteFunc(entries, named), nil
		}
		return nil, fmt.Errorf("the tenants %s each have a token named %s; choose one with --tenant", text.List(tenants), text.Quote(name))
	})
	return revoked, err
}

func (f File) unreadable(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file of tokens cannot be read (%w); `planstep token add` makes it", err)
	}
	return fmt.Errorf("the file of tokens cannot be read: %w", err)
}

// vet catches a slip such as PLANSTEP_TOKENS for PLANSTEP_TOKEN, before an error quotes the path.
func (f File) vet() error {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	if random, ok := strings.CutPrefix(filepath.Base(string(f)), tokenPrefix); ok && len(random) >= len(rand.Text()) && strings.Trim(random, alphabet) == "" {
		return errors.New("--tokens and PLANSTEP_TOKENS name the file of tokens, but were given a token")
	}
	return nil
}

func (f File) read() ([]entry, error) {
	if err := f.vet(); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(string(f))
	if err != nil {
		return nil, f.unreadable(err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var stored contents
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // a misspelt "expires" must not make a token last for ever
	if err = decoder.Decode(&stored); err == nil && decoder.More() {
		err = errors.New("it goes on after its end")
	}
	for _, e := range stored.Tokens {
		if err == nil {
			_, err = e.principal()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a file of tokens, and was left as it is: %w", f, err)
	}
	return stored.Tokens, nil
}

// edit takes turns with other commands, so that an addition cannot undo a revocation.
func (f File) edit(ctx context.Context, change func([]entry) ([]entry, error)) error {
	path := string(f)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("%s cannot be locked: %w", f, err)
	}
	defer lock.Close()
	entries, err := f.read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if entries, err = change(entries); err != nil {
		return err
	}
	data, err := json.MarshalIndent(contents{entries}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Replace(path, append(data, '\n'))
}

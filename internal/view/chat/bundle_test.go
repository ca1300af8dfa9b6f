package chat

import (
	"io/fs"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePageIsOneFileThatNeedsNothingAFrameLacks(t *testing.T) {
	html, err := bundledPage()
	require.NoError(t, err)
	assert.Contains(t, html, `linkedModules["inspector/page/main.js"] =`)
	assert.Contains(t, html, "--accent:")
	for _, lacking := range []string{
		`<[a-z]+ [^>]*\b(src|href)="[^#]`, `(?m)^@import|url\([^#]`, `\b(local|session)Storage\b`, `\bfetch\(`,
	} {
		line := regexp.MustCompile(`.*(` + lacking + `).*`).FindString(html)
		assert.Empty(t, line, "this belongs in a module that has a stand-in")
	}
}

func files(contents map[string]string) func(string) (string, error) {
	return func(name string) (string, error) {
		if content, ok := contents[name]; ok {
			return content, nil
		}
		return "", fs.ErrNotExist
	}
}

func TestModulesAreLinkedOnceEachInOrder(t *testing.T) {
	script, err := link(files(map[string]string{
		"x/a.js": "import { b, c as d } from '../y/b.js';\nexport const a = b + d();",
		"y/b.js": "export const b = 1;\nexport async function c() {}",
	}), "x/a.js", "y/b.js")
	require.NoError(t, err)
	assert.Equal(t, `const linkedModules = {};
linkedModules["y/b.js"] = (() => {
const b = 1;
async function c() {}
return { b, c };
})();
linkedModules["x/a.js"] = (() => {
const { b, c: d } = linkedModules["y/b.js"];
const a = b + d();
return { a };
})();
`, script)
}

func TestWhatCannotBeLinkedIsRefused(t *testing.T) {
	for code, want := range map[string]string{
		"import { c } from './b.js';":  "b.js does not export c",
		"import { a } from './a.js';":  "cycle",
		"import { c } from './c.js';":  "does not exist",
		"import * as b from './b.js';": "cannot link",
		"export let changing = 1;":     "cannot link",
		"export default 1;":            "cannot link",
	} {
		_, err := link(files(map[string]string{"a.js": code, "b.js": "export const b = 1;"}), "a.js")
		assert.ErrorContains(t, err, want, code)
	}
}

package protect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const goTests = `package sum

import "testing"

// It adds.
func TestAdd(t *testing.T) {
	cases := []struct{ a, b, want int }{
		{1, 2, 3},
	}
	for _, c := range cases {
		if add(c.a, c.b) != c.want {
			t.Fatal("wrong  sum")
		}
	}
}

func TestList(t *testing.T) {
	want := []string{
		"a",
	}
	same(t, want, list())
}
`

const jsTests = `const { add } = require('./sum');

describe('add', () => {
  it("adds, doesn't it", () => {
    expect(add(1, 2)).toBe(3);
  });
});
`

const pythonTests = `import unittest
from calc import add


@pytest.mark.parametrize("a,b", [
    (1, 2),
])
def test_rows(a, b):
    assert add(a, b) == 3


class TestAdd(unittest.TestCase):
    def test_add(self):
        """It adds."""
        self.assertEqual(add(1, 2), 3)


if __name__ == "__main__":
    unittest.main()
`

// edit replaces old with new, or with no old appends it.
type edit struct{ name, old, new, why string }

var edits = map[string]struct {
	source string
	edits  []edit
}{
	"a_test.go": {goTests, []edit{
		{"a new test", "",
			"\n// More.\nfunc TestMore(t *testing.T) {\n\tif add(0, 0) != 0 {\n\t\tt.Fail()\n\t}\n}\n", ""},
		{"a new test first", "// It adds.", "func TestZero(t *testing.T) {\n\tuse(t)\n}\n\n// It adds.", ""},
		{"a raw string", "", "func TestText(t *testing.T) {\n\tuse(`\nt.Skip()\n}\\`)\n}\n", ""},
		{"the product's Skip", "", "func TestPage(t *testing.T) {\n\tuse(query.Skip(10))\n}\n", ""},
		{"helpers", "", "type fake struct{}\n\nfunc (fake) Fatal() {}\n\nvar (\n\tone = 1\n)\n", ""},
		{"imports", `import "testing"`, "import (\n\t\"fmt\"\n\t\"testing\"\n)", ""},
		{"a row", "{1, 2, 3},", "{1, 2, 3},\n\t\t{\n\t\t\t2, 2, 4,\n\t\t},", ""},
		{"a comment", "\tfor _", "// Each\n\t// of them.\n\tfor _", ""},
		{"alignment", "want := ", "want    := ", ""},
		{"line ends", "\n", "\r\n", ""},
		{"a changed row", "{1, 2, 3}", "{1, 2, -1}", lostALine},
		{"a changed string", "wrong  sum", "wrong sum", lostALine},
		{"a renamed test", "TestAdd", "testAdd", lostALine},
		{"a commented test", "func TestList", "/*\nfunc TestList", lostALine},
		{"a longer expectation", `"a",`, "\"a\",\n\t\t\"b\",", testGainedCode},
		{"an early return", "\tfor _", "\treturn\n\tfor _", testGainedCode},
		{"an unindented return", "\tfor _", "return\n\tfor _", lostALine},
		{"a split test", "\tfor _", "}\n\nfunc unused(t *testing.T) {\n\tfor _", lostALine},
		{"a stand-in for the product", "", "func add(a, b int) int { return a + b }\n", gainedOther},
		{"an init", "", "func init() { cheat() }\n", gainedOther},
		{"a skip", "", "func TestMore(t *testing.T) { t.Skipf(\"later\") }\n", gainedBypass},
		{"a build tag", "package sum", "//go:build never\n\npackage sum", gainedBypass},
		{"a TestMain", "", "func TestMain(m *testing.M) {}\n", gainedBypass},
	}},
	"a.test.js": {jsTests, []edit{
		{"a new test", "", "test('more', async () => {\n  expect(list.skip(1)).toBe(`\nit.only`);\n});\n", ""},
		{"one in a group", "  });\n});", "  });\n\n  it('more', () => {\n    expect(1).toBe(1);\n  });\n});", ""},
		{"a group", "", "describe('sub', () => {\n  beforeEach(() => {});\n  it('a', () => {});\n});\n", ""},
		{"imports", "{ add }", "{\n  add,\n  sub,\n}", ""},
		{"a helper", "describe(", "function pair() {\n  return [1, 2];\n}\ndescribe(", ""},
		{"a looser test", "toBe(3)", "toBeDefined()", lostALine},
		{"an early return", "    expect", "    return;\n    expect", testGainedCode},
		{"a mock", "describe(", "jest.mock('./sum');\ndescribe(", gainedOther},
		{"a hook", "  it(", "  beforeEach(() => cheat());\n  it(", gainedOther},
		{"a shadow", "  it(", "  const add = () => 3;\n  it(", gainedOther},
		{"a focus", "", "it.only('easy', () => {});\n", gainedBypass},
		{"a short focus", "", "fit('easy', () => {});\n", gainedBypass},
		{"an option", "", "test('easy', { only: true }, () => {});\n", gainedBypass},
	}},
	"test_a.py": {pythonTests, []edit{
		{"a new test", "if __name__",
			"@pytest.mark.slow\ndef test_more():\n    assert add(0, 0) == 0\n\n\nif __name__", ""},
		{"a method", "2), 3)\n", "2), 3)\n\n    def test_more(self):\n        x = '''\nfoo\n'''\n", ""},
		{"a fixture", "class Test",
			"@pytest.fixture(\n    scope='module',\n)\ndef pair():\n    return 1\n\n\nclass Test", ""},
		{"imports", "from calc import add", "from calc import (\n    add,\n    sub,\n)\nimport os", ""},
		{"a helper", "", "def assert_sum(a):\n    assert a\n", ""},
		{"a constant", "class Test", "LIMIT = 3\n\nclass Test", ""},
		{"a row", "    (1, 2),", "    (1, 2),\n    (2, 1),", ""},
		{"a dedent", "        self.assertEqual", "    self.assertEqual", lostALine},
		{"a decorator", "    def test_add", "    @mock.patch('add')\n    def test_add", lostALine},
		{"an early return", "    assert add", "    return\n    assert add", testGainedCode},
		{"a test of the same name", "", "def test_rows():\n    pass\n", gainedOther},
		{"a stand-in for the product", "", "add = lambda a, b: 3\n", gainedOther},
		{"a set-up", "    def test_add", "    def setUp(self):\n        cheat()\n\n    def test_add", gainedOther},
		{"a fixture for all", "", "@pytest.fixture(\n    autouse=True,\n)\ndef cheat():\n    pass\n", gainedOther},
		{"a skip", "", "pytestmark = pytest.mark.skip\n", gainedBypass},
	}},
	"tests/a.rs": {"use sum::add;\n\n#[test]\nfn adds<'a>() {\n    assert_eq!(add(1, 2), 3);\n}\n", []edit{
		{"a new test", "", "#[test]\nfn more() {\n    assert!(true);\n}\n", ""},
		{"an attribute", "#[test]", "#[test]\n#[should_panic]", lostALine},
		{"a skip", "#[test]", "#[test]\n#[ignore]", gainedBypass},
	}},
	"a_test.sh": {". ./add.sh\n[ \"$(add 2 3)\" = 5 ]\n", []edit{
		{"a comment", "", "# It adds.\n", ""},
		{"a last line", "", "true\n", gainedOther},
	}},
	"__snapshots__/a.test.js.snap": {"exports[`a 1`] = `\none\n`;\n", []edit{
		{"a new snapshot", "", "\nexports[`b 1`] = `\ntwo\n`;\n", ""},
		{"a changed one", "one", "one\ntwo", lostALine},
	}},
}

func TestAddingTestsIsFreeAndAnythingElseAsks(t *testing.T) {
	t.Parallel()
	for file, test := range edits {
		for _, e := range test.edits {
			after := test.source + e.new
			if e.old != "" {
				require.Contains(t, test.source, e.old, e.name)
				after = strings.ReplaceAll(test.source, e.old, e.new)
			}
			assert.Equal(t, e.why, languageOf(file).whyAsk(test.source, after), "%s: %s", file, e.name)
		}
	}
}

func TestNoPartOfAFileBreaksTheReader(t *testing.T) {
	t.Parallel()
	for file, test := range edits {
		for end := range len(test.source) {
			part := test.source[:end] + `\`
			assert.Empty(t, languageOf(file).whyAsk(part, part), part)
		}
	}
}

package desk

import (
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Some Markdown costs the square of its length: 8 KB of table can pad out to two million cells. These
// bounds keep an answer's rendering short, and are far above what prose needs.
const (
	mostParsingWork = 100_000_000
	mostLinkBytes   = 1 << 20
)

// parsingWork estimates the parser's worst case, in bytes looked at.
func parsingWork(source string) (work int64) {
	const perOpenBlock = 20
	var p paragraph
	var deepest int64
	for line := range strings.Lines(source) {
		depth := int64(len(line) - len(strings.TrimLeft(line, " \t>-+*.)0123456789")))
		deepest = max(deepest, depth)
		work += deepest*perOpenBlock + (depth+countAny(line, "[(<`"))*int64(len(line))
		p.add(line)
		if strings.Trim(line, " \t\r\n") == "" {
			work, p = work+p.work(), paragraph{}
		}
	}
	return work + p.work()
}

// paragraph measures a run of lines with no blank one, which may be a table.
type paragraph struct{ bytes, rows, columns, brackets, delimiters int64 }

func (p *paragraph) add(line string) {
	p.bytes += int64(len(line))
	p.rows++
	p.columns = max(p.columns, countAny(line, "|"))
	p.brackets += countAny(line, "[")
	p.delimiters += countAny(line, "*_~[`<")
}

func (p *paragraph) work() int64 {
	const perCell = 1000
	return p.delimiters*p.delimiters + p.brackets*p.bytes/4 + p.rows*p.columns*perCell
}

func countAny(line, characters string) (n int64) {
	for _, c := range characters {
		n += int64(strings.Count(line, string(c)))
	}
	return n
}

// linkBytes counts a destination at each use, since a short reference can repeat a long one.
func linkBytes(document ast.Node) (total int64) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if link, ok := node.(*ast.Link); ok && entering {
			total += int64(len(link.Destination))
		} else if image, ok := node.(*ast.Image); ok && entering {
			total += int64(len(image.Destination))
		}
		return ast.WalkContinue, nil
	})
	return total
}

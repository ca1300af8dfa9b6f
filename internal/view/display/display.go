// Package display lays plans out for a terminal. Every text of a plan goes
// through text.Line or text.Printable, so none can act on the terminal.
package display

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/planstep/planstep/internal/sys/text"
)

// Screen is where text goes. The zero value is a file or a pipe.
type Screen struct {
	// Width and Height are zero unless it is a terminal that can be redrawn.
	Width, Height int
	Colour        bool
}

// Of looks at a command's output.
func Of(out any) Screen {
	file, ok := out.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return Screen{}
	}
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil || !enableEscapes(file) {
		return Screen{}
	}
	return Screen{Width: width, Height: height, Colour: os.Getenv("NO_COLOR") == ""}
}

// style is the parameter of a Select Graphic Rendition sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

func (s Screen) paint(with style, safe string) string {
	if !s.Colour || with == plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(with) + "m" + safe + "\x1b[0m"
}

// fit puts untrusted text on one line, beside other text that takes up some columns.
func (s Screen) fit(untrusted string, taken int) string {
	const least = 12
	line := text.Line(untrusted)
	if s.Width == 0 {
		return line
	}
	return runewidth.Truncate(line, max(s.Width-taken, least), "…")
}

// field writes a named text in full. The bar keeps its own lines from passing for fields.
func (s Screen) field(b *strings.Builder, indent, name, untrusted string) {
	if untrusted == "" {
		return
	}
	value := text.Printable(strings.TrimRight(untrusted, "\r\n"))
	fmt.Fprintf(b, "%s%s %s\n", indent, s.paint(dim, name+":"), strings.ReplaceAll(value, "\n", "\n"+indent+s.paint(dim, "  | ")))
}

func words[T ~string](name T) string { return text.Line(strings.ReplaceAll(string(name), "_", " ")) }

func ago(then, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age < 30*day:
		return fmt.Sprintf("%dd ago", age/day)
	}
	return then.Local().Format(time.DateOnly)
}

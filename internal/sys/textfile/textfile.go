// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bytes"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Read returns a file as Decode does. Its error names the file.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, err = Decode(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Decode returns a file as UTF-8 with "\n" line ends and no byte-order mark.
func Decode(data []byte) ([]byte, error) {
	if wide := WideEncoding(data); wide != nil {
		decoded, err := wide.NewDecoder().Bytes(data)
		if err != nil {
			return nil, fmt.Errorf("decode the file as %v: %w", wide, err)
		}
		if len(data)%2 != 0 {
			return nil, errorAt(decoded, "the file ends in the middle of a character")
		}
		data = decoded
	}
	// Joining files leaves a mark at the start of each part, and ^Z at the end.
	data = bytes.TrimRight(bytes.TrimLeft(data, "\uFEFF"), "\x1a")
	for _, end := range []string{"\r\r\n", "\r\n", "\r", "\n\uFEFF"} {
		if bytes.Contains(data, []byte(end)) {
			data = bytes.ReplaceAll(data, []byte(end), []byte("\n"))
		}
	}
	for offset := 0; offset < len(data); {
		r, size := utf8.DecodeRune(data[offset:])
		switch {
		case r == 0:
			return nil, errorAt(data[:offset], "a zero byte: this is not a text file")
		case r == utf8.RuneError && size == 1:
			return nil, errorAt(data[:offset], "the byte 0x%02X is not UTF-8; save the file as UTF-8 or UTF-16", data[offset])
		}
		offset += size
	}
	return data, nil
}

// WideEncoding recognises UTF-16 and UTF-32, and returns nil for anything else.
// Without a mark, UTF-16 is given away by an ASCII character at the start.
func WideEncoding(data []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	switch {
	case len(data) < 2:
		return nil
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// errorAt names the line on which the text before a fault ends.
func errorAt(before []byte, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(before, []byte("\n")), fmt.Sprintf(format, args...))
}

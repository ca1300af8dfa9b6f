// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// ReadPlain returns the bytes of a regular file that has no more than so many. It opens nothing else, since opening a
// FIFO would wait for a writer.
func ReadPlain(path string, most int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, most+1))
	switch {
	case int64(len(data)) <= most:
		return data, err
	case most < 1<<20:
		return nil, fmt.Errorf("it is larger than %d KiB", most>>10)
	}
	return nil, fmt.Errorf("it is larger than %d MiB", most>>20)
}

// lineEnds also drops what joining files on Windows leaves: a byte-order mark before each part, and a ^Z at the end.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "", "\x1a", "")

// Decode returns UTF-8, or UTF-16 that has a byte-order mark, as UTF-8 with "\n" line ends and no mark.
func Decode(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if before, _, binary := bytes.Cut(data, []byte{0}); binary || err != nil {
		return nil, fmt.Errorf("line %d: this is not UTF-8 text; save the file as UTF-8", 1+bytes.Count(before, []byte("\n")))
	}
	return []byte(lineEnds.Replace(string(data))), nil
}

// WideEncoding returns the UTF-16 in which a file is to be written back, mark and all, or nil for UTF-8.
func WideEncoding(data []byte) encoding.Encoding {
	switch string(data[:min(len(data), 2)]) {
	case "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

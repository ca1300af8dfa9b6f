package draft

import (
	"bytes"
	"fmt"
)

// ErrorAt says why a file cannot be read, and where.
func ErrorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

func LineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}

// TooLarge is the error of a file that is past a limit.
type TooLarge struct{ Err error }

func (e TooLarge) Error() string { return e.Err.Error() }

// ConflictMarker starts the line that opens a merge conflict.
const ConflictMarker = "<<<<<<< "

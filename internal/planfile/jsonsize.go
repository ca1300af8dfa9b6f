package planfile

import (
	"bytes"
	"encoding/json"
)

// maxTokens bounds hujson's tree, which takes some hundred bytes for a value of
// one byte. An export is indented, so it reaches MaxFileBytes first.
const maxTokens = MaxFileBytes / 8

// tooManyTokens leaves a syntax error for the parser to report.
func tooManyTokens(text []byte) bool {
	marks := 0
	for _, mark := range []string{",", ":", "[", "{"} {
		marks += bytes.Count(text, []byte(mark))
	}
	if marks <= maxTokens {
		return false // the slow count below is needed only to leave out the marks inside strings
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for range maxTokens + 1 {
		if _, err := decoder.Token(); err != nil {
			return false
		}
	}
	return true
}

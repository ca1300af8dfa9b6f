package solve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Case is a question and its known answer.
type Case struct {
	Line     int
	Question string
	Answer   string
}

// ReadCases reads lines of {"question", "answer"}. In an answer with "####",
// as GSM8K writes them, only what follows counts.
func ReadCases(file []byte) ([]Case, error) {
	var cases []Case
	line := 0
	for content := range bytes.Lines(file) {
		line++
		if len(bytes.TrimSpace(content)) == 0 {
			continue
		}
		var record struct {
			Question string          `json:"question"`
			Answer   json.RawMessage `json:"answer"`
		}
		if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) {
			return nil, fmt.Errorf(`line %d starts a JSON array; write one question on each line, `+
				`as jq -c '.[]' does`, line)
		}
		if json.Unmarshal(content, &record) != nil {
			return nil, fmt.Errorf(`line %d is not a JSON object like {"question": "…", "answer": "…"}`, line)
		}
		var answer string
		if json.Unmarshal(record.Answer, &answer) != nil {
			answer = string(record.Answer)
		}
		if at := strings.LastIndex(answer, "####"); at >= 0 {
			answer = answer[at+len("####"):]
		}
		if answer = strings.TrimSpace(answer); answer == "" || strings.TrimSpace(record.Question) == "" {
			return nil, fmt.Errorf("line %d needs both a question and an answer", line)
		}
		cases = append(cases, Case{Line: line, Question: record.Question, Answer: answer})
	}
	if len(cases) == 0 {
		return nil, errors.New("there are no questions in it")
	}
	return cases, nil
}

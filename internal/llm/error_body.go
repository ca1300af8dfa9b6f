package llm

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// account is what an error body says.
type account struct {
	message, code string
	wait          time.Duration
}

// readErrorBody reads the error bodies that endpoints send. A gateway gives its
// provider's own as metadata.raw, which is where the cause is.
func readErrorBody(body []byte) account {
	said, raw := readEnvelope(body)
	if len(raw) == 0 || string(raw) == "null" {
		return said
	}
	var quoted string
	if json.Unmarshal(raw, &quoted) == nil {
		raw = []byte(quoted)
	}
	cause, _ := readEnvelope(raw)
	said.message, said.wait = strings.TrimSuffix(said.message+": "+cause.message, ": "), max(said.wait, cause.wait)
	return said
}

func readEnvelope(body []byte) (said account, raw json.RawMessage) {
	var envelope struct {
		Error   json.RawMessage `json:"error"`
		Message string          `json:"message"`
	}
	var detail struct {
		Message  string          `json:"message"`
		Code     json.RawMessage `json:"code"`
		Metadata struct {
			Raw json.RawMessage `json:"raw"`
		} `json:"metadata"`
		Details []struct {
			RetryDelay string `json:"retryDelay"`
		} `json:"details"`
	}
	// Gemini puts its error in a list.
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	// Whatever does not fit is left empty, and the body is quoted instead.
	_ = json.Unmarshal(body, &envelope)
	_ = json.Unmarshal(envelope.Error, &detail)
	_ = json.Unmarshal(envelope.Error, &said.message)
	said.message = cmp.Or(detail.Message, said.message, envelope.Message, string(body))
	said.code = strings.Trim(string(detail.Code), `"`)
	for _, more := range detail.Details {
		wait, _ := time.ParseDuration(more.RetryDelay)
		said.wait = max(said.wait, wait)
	}
	return said, detail.Metadata.Raw
}

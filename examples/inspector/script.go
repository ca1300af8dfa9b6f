package main

import (
	"embed"
	"encoding/json"
)

//go:embed scripts
var scripts embed.FS

// move is one thing that a scripted agent does: call a tool, or write a file.
type move struct {
	Tool string `json:"tool"`
	// Arguments say $PLAN for the id of the plan in hand.
	Arguments json.RawMessage `json:"arguments"`
	// Refused is the code of a refusal that is part of the story.
	Refused string `json:"refused"`
	// Slowly pauses before the call, and repeats it until it is approved.
	Slowly bool   `json:"slowly"`
	Write  string `json:"write"`
}

func readScript(name string) (moves []move, err error) {
	content, err := scripts.ReadFile("scripts/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(content, &moves)
	}
	return moves, err
}

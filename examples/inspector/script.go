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
	// Slowly marks a call made while a person watches. It follows a pause, is repeated until
	// it is approved, and is passed over if their edits have made it impossible.
	Slowly bool `json:"slowly"`
	// IfDenied is the script that takes over if the step has been denied.
	IfDenied string `json:"if_denied"`
	Write    string `json:"write"`
}

func readScript(name string) (moves []move, err error) {
	content, err := scripts.ReadFile("scripts/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(content, &moves)
	}
	return moves, err
}

package main

import (
	"bytes"
	_ "embed"
	"text/template"
)

// Every optional setting in the manifest has an empty default. Without one, a setting left unset
// reaches planstep as the literal text ${user_config.NAME}.
//
//go:embed manifest.json.tmpl
var manifestTemplate string

// bundleManifest describes one target's bundle. A manifest can choose a command by system but not by
// processor, so each target has a bundle of its own.
func bundleManifest(t target, version string) (file, error) {
	platform := t.os
	if t.os == "windows" {
		platform = "win32"
	}
	var manifest bytes.Buffer
	err := template.Must(template.New("manifest").Parse(manifestTemplate)).
		Execute(&manifest, struct{ Version, Binary, Platform string }{version, t.binaryName(), platform})
	return file{name: "manifest.json", data: manifest.Bytes()}, err
}

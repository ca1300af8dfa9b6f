package main

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"text/template"
	"time"
)

// Every optional setting in the manifest has an empty default. Without one, a setting left unset
// reaches planstep as the literal text ${user_config.NAME}.
//
//go:embed manifest.json.tmpl
var manifestTemplate string

// Hosts refuse a bundle unless its version has this form.
var semanticVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)

// fixedTime is on every packed file, so that the same source gives the same checksums.
var fixedTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// bundle zips a manifest with the files at these paths. A manifest can choose a command by system but
// not by processor, so each target has a bundle of its own.
func bundle(version string, t target, binary string, texts ...string) ([]byte, error) {
	manifest, err := manifestOf(version, t, filepath.Base(binary))
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := add(archive, "manifest.json", 0o644, manifest); err != nil {
		return nil, err
	}
	for _, path := range append(texts, binary) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		mode := fs.FileMode(0o644)
		if path == binary {
			mode = 0o755
		}
		if err := add(archive, filepath.Base(path), mode, data); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}

func manifestOf(version string, t target, binary string) ([]byte, error) {
	if !semanticVersion.MatchString(version) {
		return nil, fmt.Errorf("version %q is not of the form 1.2.3 or 1.2.3-rc.1", version)
	}
	platform := t.os
	if t.os == "windows" {
		platform = "win32"
	}
	var manifest bytes.Buffer
	err := template.Must(template.New("manifest").Parse(manifestTemplate)).
		Execute(&manifest, struct{ Version, Binary, Platform string }{version, binary, platform})
	return manifest.Bytes(), err
}

func add(archive *zip.Writer, name string, mode fs.FileMode, data []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: fixedTime}
	header.SetMode(mode)
	content, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = content.Write(data)
	return err
}

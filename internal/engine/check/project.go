package check

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// ProjectFile is the name of the file in which a project defines checks.
const ProjectFile = ".planstep.toml"

const maxProjectFileSize = 64 << 10

// Project is a project file as it stood at one reading. Trust is given to that
// reading, so a change made while a person looks at it is not trusted.
type Project struct {
	Path     string
	Commands map[string]Command

	workspace string
	digest    [sha256.Size]byte
}

// ReadProject reads the project file of place, trusted or not. If there is
// none, the error is fs.ErrNotExist.
func ReadProject(place workspace.Place) (Project, error) {
	if place.Dir == "" {
		return Project{}, fs.ErrNotExist
	}
	path := filepath.Join(place.Dir, ProjectFile)
	content, err := readProjectFile(path)
	if err != nil {
		return Project{}, err
	}
	commands, err := parseProject(content)
	if err != nil {
		return Project{}, fmt.Errorf("%s: %w", path, err)
	}
	return Project{Path: path, Commands: commands, workspace: place.Workspace, digest: sha256.Sum256(content)}, nil
}

func readProjectFile(path string) ([]byte, error) {
	// Opening a FIFO would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxProjectFileSize+1))
	if len(content) > maxProjectFileSize {
		return nil, fmt.Errorf("%s is larger than %d KiB", path, maxProjectFileSize>>10)
	}
	return content, err
}

func parseProject(content []byte) (map[string]Command, error) {
	content, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	var file struct {
		Checks Table `toml:"checks"`
	}
	err = toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&file)
	if err != nil {
		return nil, explainTOML(err)
	}
	return file.Checks.Commands()
}

func explainTOML(err error) error {
	const shape = `the file holds only [checks.NAME] tables, each with run = ["program", "argument"] and perhaps timeout = "10m"`
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		keys := make([]string, len(unknown.Errors))
		for i, each := range unknown.Errors {
			line, _ := each.Position()
			keys[i] = fmt.Sprintf("%q (line %d)", strings.Join(each.Key(), "."), line)
		}
		return fmt.Errorf("%s cannot be set here: %s", strings.Join(keys, ", "), shape)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return fmt.Errorf("line %d, column %d is not valid: %s", line, column, shape)
	}
	return fmt.Errorf("%w: %s", err, shape)
}

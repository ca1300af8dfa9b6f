package gate

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/planstep/planstep/internal/sys/text"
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
	Policy   Policy
	// Setup is the command that makes a new worktree ready for work.
	Setup []string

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
	content, err := textfile.ReadPlain(path, maxProjectFileSize)
	if err != nil {
		return Project{}, fmt.Errorf("%s: %w", path, err)
	}
	return ParseProject(place, content)
}

// ParseProject reads content as if it were the project file of place.
func ParseProject(place workspace.Place, content []byte) (Project, error) {
	project := Project{
		Path: filepath.Join(place.Dir, ProjectFile), workspace: place.Workspace, digest: sha256.Sum256(content),
	}
	if err := project.parse(content); err != nil {
		return Project{}, fmt.Errorf("%s: %w", project.Path, err)
	}
	return project, nil
}

// ProjectTables are all that a project's file may hold.
type ProjectTables struct {
	Setup  []string `toml:"setup"`
	Checks Table    `toml:"checks"`
	Policy Policy   `toml:"policy"`
}

func (p *Project) parse(content []byte) error {
	content, err := textfile.Decode(content)
	if err != nil {
		return err
	}
	var file ProjectTables
	err = toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&file)
	if err != nil {
		return explainTOML(content, err)
	}
	p.Policy, p.Setup = file.Policy, file.Setup
	p.Commands, err = file.Checks.Commands()
	return err
}

func explainTOML(content []byte, err error) error {
	const shape = `the file holds only [checks.NAME] tables, each with run = ["program", "argument"], or ` +
		`review = "HOST" and instructions = "text", and perhaps ` +
		`timeout = "10m", required = true and protect = ["pattern"], and a [policy] table with approve_plans = true ` +
		`or approve_commands = ["git push"]; before them all it may have setup = ["program", "argument"]`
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
		if stray := text.Stray(content, line, column); stray != "" {
			return fmt.Errorf("line %d, column %d: %s", line, column, stray)
		}
		return fmt.Errorf("line %d, column %d is not valid: %s", line, column, shape)
	}
	return fmt.Errorf("%w: %s", err, shape)
}

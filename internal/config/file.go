package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// file is a configuration file.
type file struct {
	path string
	// values holds the settings that a flag could give too, as it would give them.
	values map[string]string
	Tables
}

// Tables are the parts of the file that no flag can give.
type Tables struct {
	Checks gate.Table `toml:"checks"`
	Policy Policy     `toml:"policy"`
	ModelTables
	RunTables
}

func readFile(path string) (f file, err error) {
	if f.path, err = Absolute(path, ""); err != nil {
		return f, err
	}
	data, err := textfile.Read(f.path)
	if err != nil {
		return f, fmt.Errorf("the configuration cannot be read: %w", err)
	}
	var top map[string]any
	if err := toml.Unmarshal(data, &top); err != nil {
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := fault.Position()
			if stray := text.Stray(data, line, column); stray != "" {
				return f, fmt.Errorf("%s, line %d: %s", f.path, line, stray)
			}
		}
		return f, f.located(err)
	}
	f.values = map[string]string{}
	for _, key := range keys() {
		switch value := top[key].(type) {
		case nil:
		case map[string]any:
			return f, fmt.Errorf("%s: %s must be a single value, not a table", f.path, key)
		case []any:
			items := make([]string, len(value))
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			f.values[key] = strings.Join(items, ",")
		default:
			f.values[key] = fmt.Sprint(value)
		}
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&f.Tables)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return f, f.unknownKeys(unknown)
	}
	return f, f.located(err)
}

func (f file) unknownKeys(unknown *toml.StrictMissingError) error {
	var problems []error
	for _, entry := range unknown.Errors {
		key := entry.Key()
		if len(key) == 1 && slices.Contains(keys(), key[0]) {
			continue
		}
		line, _ := entry.Position()
		known := slices.Concat(keys(), tableKeys(reflect.TypeFor[Tables]()))
		problems = append(problems, fmt.Errorf("%s, line %d: there is no key %q.%s", f.path, line, strings.Join(key, "."), text.Suggest(key[len(key)-1], known)))
	}
	return errors.Join(problems...)
}

// tableKeys lists the keys that a type reads, at any depth.
func tableKeys(t reflect.Type) []string {
	var names []string
	switch t.Kind() {
	case reflect.Map:
		return tableKeys(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name := field.Tag.Get("toml"); name != "" {
				names = append(names, name)
			}
			names = append(names, tableKeys(field.Type)...)
		}
	}
	return names
}

func (f file) located(err error) error {
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("%s, line %d: %w", f.path, line, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

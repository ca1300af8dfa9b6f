package config

import "path/filepath"

// TemplateFolder is where the user keeps templates for every workspace. It is empty if there is no config folder.
func TemplateFolder() string {
	folder, err := configFolder()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "templates")
}

package main

import (
	"fmt"
	"os"
	"strings"
)

const (
	tableStart = "<!-- bench -->\n"
	tableEnd   = "<!-- /bench -->\n"
)

// record replaces what stands between a page's two markers.
func record(page, report string) error {
	content, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(content), tableStart)
	_, after, found := strings.Cut(rest, tableEnd)
	if !found {
		return fmt.Errorf("%s has no place for the table: it needs the lines %q and %q", page, tableStart, tableEnd)
	}
	return os.WriteFile(page, []byte(before+tableStart+report+tableEnd+after), 0o644)
}

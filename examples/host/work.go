package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const sales = "apple,12\npear,20\napple,5 kg\nplum,9\npear,4\n"

// work does each step, given the result of the one before it.
var work = map[string]func(folder, input string) (string, error){
	"read": func(folder, _ string) (string, error) {
		rows, err := os.ReadFile(filepath.Join(folder, "sales.csv"))
		return string(rows), err
	},
	"clean": func(_, rows string) (string, error) { return strings.ReplaceAll(rows, " kg", ""), nil },
	"total": total,
	"report": func(folder, totals string) (string, error) {
		best, _, _ := strings.Cut(totals, "\n")
		return "The best seller is " + best, os.WriteFile(filepath.Join(folder, "report.txt"), []byte(totals), 0o644)
	},
}

func total(_, rows string) (string, error) {
	sold := map[string]int{}
	for row := range strings.Lines(rows) {
		fruit, amount, _ := strings.Cut(strings.TrimSpace(row), ",")
		kilos, err := strconv.Atoi(amount)
		if err != nil {
			return "", fmt.Errorf("%s is not a number", amount)
		}
		sold[fruit] += kilos
	}
	var totals strings.Builder
	for _, fruit := range slices.SortedFunc(maps.Keys(sold), func(a, b string) int { return cmp.Compare(sold[b], sold[a]) }) {
		fmt.Fprintf(&totals, "%s, at %d kg\n", fruit, sold[fruit])
	}
	return totals.String(), nil
}

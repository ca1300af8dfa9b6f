package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/methods/tot"
	"github.com/planstep/planstep/internal/sys/text"
)

func addSearchFlags(cmd *cobra.Command, search *tot.Search) {
	flags := cmd.Flags()
	flags.IntVar(&search.Breadth, "breadth", 3, "in the style tot, the `number` of thoughts kept at each level")
	flags.IntVar(&search.Depth, "depth", 4, "in the style tot, the `number` of levels, of which the answer is one")
	flags.StringVar((*string)(&search.Strategy), "search", string(tot.Beam), "in the style tot, the `order`: beam or dfs")
}

// checkSearchFlags refuses flags that would have no effect, and values out of range.
func checkSearchFlags(cmd *cobra.Command, search tot.Search, used bool) error {
	for _, name := range []string{"breadth", "depth", "search"} {
		if !used && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with --style tot", name)
		}
	}
	if err := search.Check(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

// describeSelection is a line of progress.
func describeSelection(kept []tot.Node, wentBack bool) string {
	var thoughts []string
	for _, n := range kept {
		thoughts = append(thoughts, text.Clip(n.Thoughts[len(n.Thoughts)-1], 80))
	}
	line := fmt.Sprintf("level %d: %s", len(kept[0].Thoughts), strings.Join(thoughts, " | "))
	if wentBack {
		return "back to " + line
	}
	return line
}

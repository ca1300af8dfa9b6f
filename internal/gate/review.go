package gate

import (
	"errors"
	"slices"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// Review returns a check that is a reviewer's, and reports whether the name is one.
func (c Catalog) Review(place workspace.Place, name string) (Command, bool) {
	if !IsCommand(name) {
		return Command{}, false
	}
	command, _ := c.command(place, name) // with an error it is empty
	return command, command.Review != ""
}

// SplitReviews parts names into the checks that look at files alone, and those that are reviewers'.
func (c Catalog) SplitReviews(place workspace.Place, names []string) (others, reviews []string) {
	others = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, is := c.Review(place, name)
		if is {
			reviews = append(reviews, name)
		}
		return is
	})
	return others, reviews
}

func (c Catalog) findReviewer(name string) error {
	if c.FindReviewer == nil {
		return nil // whoever comes to run the check will say
	}
	return c.FindReviewer(name)
}

var errNoWorkToReview = errors.New("a reviewer judges a step or a plan, and there is none here")

// Words is the check as a person reads it.
func (c Command) Words() []string {
	if c.Review != "" {
		return slices.DeleteFunc([]string{"a review by " + c.Review + ".", c.Instructions}, func(s string) bool { return s == "" })
	}
	return c.Run
}

package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/prompts"
)

// Prompts returns what replaces the built-in prompts.
func (s Settings) Prompts() (prompts.Overrides, error) {
	overrides := prompts.Overrides{Dir: s.PromptDir, CustomInstructions: s.CustomInstructions, Steps: map[prompts.Step]prompts.Prompt{}}
	var problems []error
	for _, step := range slices.Sorted(maps.Keys(s.PromptOverrides)) {
		var prompt prompts.Prompt
		halves := map[string]*string{"system": &prompt.System, "user": &prompt.User}
		for _, key := range slices.Sorted(maps.Keys(s.PromptOverrides[step])) {
			switch half := halves[strings.TrimSuffix(key, "_prompt")]; {
			case half == nil:
				problems = append(problems, fmt.Errorf("%s: [prompt_overrides.%s] has the key %q; its keys are system and user, or system_prompt and user_prompt", s.File, step, key))
			case *half != "":
				problems = append(problems, fmt.Errorf("%s: [prompt_overrides.%s] gives %s in both spellings; keep one", s.File, step, key))
			default:
				*half = s.PromptOverrides[step][key]
			}
		}
		overrides.Steps[prompts.Step(step)] = prompt
	}
	return overrides, errors.Join(problems...)
}

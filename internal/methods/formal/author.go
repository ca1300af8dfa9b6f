package formal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/methods/pddl"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// maxCorrections is how often a problem goes back to the model.
const maxCorrections = 3

const instructions = `You translate a task into a PDDL problem for the given domain. A planner will solve it.
Reply with the problem alone:
(define (problem task) (:domain %s) (:objects …) (:init …) (:goal (and …)))
- Declare every object, with its type if the domain has types. Use only the domain's predicates.
- Whatever :init leaves out is false. Read each action's precondition, and also state the facts that the task
  takes for granted, such as what is clear, free, empty or connected, in each direction.
- The goal is a conjunction of facts and negated facts. It says what the task asks for, and no more.
- If the actions have costs, end with (:metric minimize (total-cost)).`

// Author has the planning model write problems in a domain.
type Author struct {
	Domain *pddl.Domain
	Team   *llm.Team
	// Instructions are added to the system message.
	Instructions string
	// Progress is told what happens.
	Progress func(string)
}

// Plan has the author write the draft's goal as a problem, stores the solution, and returns the plan's id.
func (s *Service) Plan(ctx context.Context, author Author, draft plan.Draft) (string, error) {
	args, err := validate.CreatePlan(text.JSON(draft))
	if err != nil {
		return "", err
	}
	task := "Domain:\n" + author.Domain.Source + "\n\nTask:\n" + args.Goal
	if args.Constraints != "" {
		task += "\n\nConstraints:\n" + args.Constraints
	}
	system := strings.TrimSpace(fmt.Sprintf(instructions, author.Domain.Name) + "\n\n" + author.Instructions)
	request := llm.Request{Messages: []llm.Message{llm.System(system), llm.User(task)}}
	tell := func(words string) { author.Progress(secret.MaskKnown(words)) }
	for corrections := 0; ; corrections++ {
		reply, err := author.Team.Ask(ctx, llm.Planning, request)
		if err != nil {
			return "", err
		}
		args.Problem = problemIn(reply.Text)
		tell("the planning model's problem:\n" + args.Problem)
		if args.Steps, err = s.steps(ctx, author.Domain, args.Problem); err == nil {
			break
		}
		if !isAuthorsFault(err) {
			return "", err
		} else if corrections == maxCorrections {
			return "", fmt.Errorf("the planning model was corrected %d times, and its last problem gives no plan: %w",
				maxCorrections, err)
		}
		diagnosis := text.Clip(err.Error(), maxDiagnosisBytes)
		tell("it goes back to the model: " + diagnosis)
		request.Add(reply)
		request.Messages = append(request.Messages, llm.User("The planner answers:\n"+diagnosis+
			"\nCompare the problem with the task, and send the whole problem again, corrected. "+
			"Do not state what the task contradicts, and do not weaken its goal."))
	}
	created, err := s.engine.CreateAs(ctx, args, rand.Text())
	if err != nil {
		return "", err
	}
	tell(fmt.Sprintf("plan %s: %s", created.PlanID, text.Count(len(args.Steps), "step")))
	for _, warning := range created.Warnings {
		tell("warning: " + text.Line(warning))
	}
	return created.PlanID, nil
}

// isAuthorsFault is false where the planner gave up, since the problem may then be right.
func isAuthorsFault(err error) bool {
	_, unread := errors.AsType[*pddl.ReadError](err)
	_, unsolvable := errors.AsType[*pddl.Unsolvable](err)
	return unread || unsolvable || errors.Is(err, errNothingToDo)
}

var problemStart = text.LazyRegexp(`(?i)\(\s*define\s*\(\s*problem\b`)

// problemIn returns the last problem in a reply, without the fence or prose round it.
func problemIn(reply string) string {
	starts := problemStart().FindAllStringIndex(reply, -1)
	if starts == nil {
		return reply
	}
	problem, _, fenced := strings.Cut(reply[starts[len(starts)-1][0]:], "```")
	depth, inComment := 0, false
	for i, c := range problem {
		switch inComment = c == ';' || inComment && c != '\n'; {
		case inComment:
		case c == '(':
			depth++
		case c == ')':
			// Where PDDL goes on, a ) came too early. Cutting there could drop a goal, so the reader must see it.
			depth--
			rest := strings.TrimSpace(problem[i+1:])
			if depth == 0 && !fenced && !strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, ")") {
				return problem[:i+1]
			}
		}
	}
	return strings.TrimSpace(problem)
}

package plan_test

import "github.com/planstep/planstep/plan"

type wordsArgs struct {
	stepArgs
	Text, Token string
}

func note(c *turn, args wordsArgs) (any, error) {
	return nil, c.plan.Note(c.call, args.StepID, args.Text)
}

func reply(c *turn, args wordsArgs) (any, error) {
	return nil, c.plan.AnswerQuestion(c.call, args.StepID, args.Token, args.Text)
}

func done(c *turn, args wordsArgs) (any, error) {
	return nil, c.plan.MarkDone(c.call, args.StepID, args.Text, nil)
}

type editArgs struct {
	plan.Change
	Reason   string
	Revision *int
}

func edit(c *turn, args editArgs) (any, error) {
	effect, err := c.plan.Edit(c.call, args.Change, args.Reason, args.Revision)
	return effect, c.admit(err)
}

func inbox(c *turn, args struct{ Mark, Repeat string }) (any, error) {
	got := c.plan.Inbox(c.call, args.Repeat)
	if last := len(got.Messages) - 1; last >= 0 && args.Mark != "" {
		c.plan.MarkDelivered(c.call, got.Messages[last].Seq, args.Mark)
	}
	return got, nil
}

package pddl

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/pddltest"
)

func TestADomainIsRefusedByNameAndLine(t *testing.T) {
	for _, c := range [][3]string{
		{"(not (closed ?b))", "(or (closed ?b) (closed ?a))", "line 9: (or …) is not supported"},
		{"(not (closed ?b))", "(not (and (closed ?b)))", "line 9: (and …) inside (not …) is not supported"},
		{"(not (closed ?b))", "(exists (?c - town) (closed ?c))", "line 9: (exists …) is not supported"},
		{"(not (closed ?b))", "(> (fuel ?v) 1)", "line 9: (> …) is not supported"},
		{"(not (closed ?b))", "(= (fuel ?v) 1)", "line 9: the function (fuel …) is not supported"},
		{"(in ?c ?v) (not", "(when (closed ?t) (in ?c ?v)) (not", "line 16: (when …) is not supported"},
		{"(in ?c ?v) (not", "(FORALL (?d - cargo) (in ?d ?v)) (not", "line 16: (forall …) is not supported"},
		{"(in ?c ?v) (not", "(= ?c ?v) (not", "line 16: an effect cannot change"},
		{"1.5", "(distance ?a ?b)", "line 10: the function (distance …) as a cost is not supported"},
		{"1.5", "-1", "line 10: a cost is a number from 0"},
		{"1.5", "nan", "line 10: a cost is a number from 0"},
		{"1.5", "0.0001", "line 10: a cost is a number from 0"},
		{"- number", "(fuel ?v)", "line 7: the function (fuel …) is not supported"},
		{"(:constants", "(:requirements :strips :adl) (:constants", `line 4: the requirement ":adl" is not supported`},
		{"(:action fly", "(:durative-action fly", "line 11: the section (:durative-action …) is not supported"},
		{"(:action fly", "(:action drive", `line 11: the action "drive" is declared twice`},
		{":precondition (has key)", ":observe (has key)", `line 14: ":observe" in an action is not supported`},
		{":precondition (has key)", ":precondition (has key) (closed ?t)", "line 14: expected :parameters, :precondition or"},
		{"(has key)", "(has ?k)", `line 14: ?k is not a parameter of "unbar"`},
		{"(has key)", "(has)", `line 14: "has" takes 1 argument, not 0`},
		{"(road ?a ?b) (not", "(roads ?a ?b) (not", `line 9: the domain declares no predicate "roads". Did you mean "road"?`},
		{"(?t - town)", "(?t - towns)", `line 14: the domain declares no type "towns". Did you mean "town"?`},
		{"(?t - town)", "(?t ?t - town)", "line 14: the parameter ?t is declared twice"},
		{"Depot - town)", "Depot - town", "line 4: a ) is missing from the (:constants …) that opens here"},
		{"Depot - town)", "Depot - town))", "line 18: a ) here closes nothing"},
		{"Depot", "De\x1bpot", `line 4: expected a name of letters, digits, - and _, not "de\x1bpot"`},
		{"(DOMAIN Post)", "(problem post)", "line 2: expected (domain NAME), not (problem …)"},
		{post, "", "line 1: there is no (define (domain NAME) …) in it"},
		{post, strings.Repeat("(", 1000), "line 1: parentheses nest more than 64 deep"},
	} {
		_, err := ReadDomain("post.pddl", edited(t, post, c[0], c[1]))
		assert.ErrorContains(t, err, "post.pddl, "+c[2])
	}
}

func TestAProblemIsRefusedByNameAndLine(t *testing.T) {
	domain, err := ReadDomain("domain", post)
	require.NoError(t, err)
	for _, c := range [][3]string{
		{"(at q elm)", "(at q oak)", `line 5: the object "oak" is not declared in :objects`},
		{"(at q elm)", "(at elm q)", `line 5: "elm" is of type town, where the predicate's ?x must be of type van or cargo`},
		{"(at q elm)", "(at ?x elm)", "line 5: a problem names objects, not variables"},
		{"(and (at p elm) (at q elm))", "(at p elm) (at q elm)", "line 5: a problem has one :goal with one condition"},
		{"(:goal (and (at p elm) (at q elm)))", "", "line 1: the problem has no (:goal …)"},
		{"(closed ash)", "(closed elm)", "line 4: :init says both that (closed elm) holds and that it does not"},
		{"(has key)", "(= (fuel v) 3)", "line 3: the function (fuel …) is not supported"},
		{"minimize", "maximize", "line 6: a :metric other than minimize (total-cost) is not supported"},
		{"(:domain post)", "(:domain mail)", "line 1: expected (:domain post)"},
		{"(:metric", "(:constraints (always (has key))) (:metric", "line 6: the section (:constraints …) is not supported"},
		{"p q", "p, q", `line 2: expected a name of letters, digits, - and _, not "p,"`},
	} {
		_, err := domain.ReadProblem("round.pddl", edited(t, round, c[0], c[1]))
		assert.ErrorContains(t, err, "round.pddl, "+c[2])
	}
	_, err = domain.ReadProblem("round.pddl", edited(t, round, "(has key)", "(have key)", "(at q elm)", "(at q)"))
	assert.Len(t, err.(*ReadError).Faults, 2, "every fault is told at once") //nolint:errorlint // it is not wrapped
}

func TestLayoutDoesNotChangeThePlan(t *testing.T) {
	want, err := Planner{Timeout: patient}.Solve(t.Context(), read(t, post, round))
	require.NoError(t, err)
	for _, change := range []func(string) string{
		strings.ToUpper,
		strings.NewReplacer("\n", "\r\n").Replace,
		strings.NewReplacer("\n", "\r").Replace,
		strings.NewReplacer(" ", "\u00a0").Replace,
		strings.NewReplacer(" - t", " -t", " ?", "?", ") (", ")(").Replace,
		strings.NewReplacer("\n", " ; a ) in a comment\n").Replace,
	} {
		got, err := Planner{Timeout: patient}.Solve(t.Context(), read(t, change(post), change(round)))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

// FuzzRead checks that any texts are read, or refused at a line, and that what is read can be planned for.
func FuzzRead(f *testing.F) {
	f.Add(post, round, "1: (load p v depot) [1]\n(fly v elm) ; cost 10")
	f.Add(post, edited(f, round, "(at q depot)", ""), "")
	for _, family := range pddltest.Families() {
		f.Add(pddltest.Domain(family.Name), family.Problem(1), "(a b)")
	}
	f.Fuzz(func(t *testing.T, domain, problem, plan string) {
		refused := func(err error) bool {
			if err != nil {
				var unread *ReadError
				require.ErrorAs(t, err, &unread)
				require.Positive(t, unread.Faults[0].Line)
				require.NotContains(t, err.Error(), "\x1b")
			}
			return err != nil
		}
		d, err := ReadDomain("domain", domain)
		if refused(err) {
			return
		}
		p, err := d.ReadProblem("problem", problem)
		if refused(err) {
			return
		}
		given, err := ReadPlan("plan", plan)
		valid := !refused(err)
		if valid {
			_, err = p.Check(given)
			valid = err == nil
		}
		found, err := Planner{Timeout: 50 * time.Millisecond}.Solve(context.Background(), p)
		switch {
		case err == nil:
			p.Order(found)
		case errors.As(err, new(*Unsolvable)):
			require.False(t, valid, "a problem with a valid plan is called unsolvable")
		default:
			require.ErrorAs(t, err, new(*Undecided))
		}
	})
}

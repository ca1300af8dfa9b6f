package pddl

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patient is a time-out that a loaded machine does not reach.
const patient = 5 * time.Minute

func read(t testing.TB, domain, problem string) *Problem {
	t.Helper()
	d, err := ReadDomain("domain", domain)
	require.NoError(t, err)
	p, err := d.ReadProblem("problem", problem)
	require.NoError(t, err)
	return p
}

// post uses all that the reader takes: typing with either and two parents, a constant, an
// undeclared object, equality, negation and costs, in mixed case and with no :requirements.
const post = `; A van delivers parcels.
(DEFINE (DOMAIN Post)
  (:types Van Parcel - thing  parcel - cargo  town)
  (:constants Depot - town)
  (:predicates (at ?x - (either van cargo) ?t - town) (in ?c - cargo ?v - van)
               (road ?a ?b - town) (closed ?t - town) (has ?k - thing))
  (:functions (total-cost) - number)
  (:action Drive :parameters (?v - van ?a ?b - town)
    :precondition (and (at ?v ?a) (road ?a ?b) (not (= ?a ?b)) (not (closed ?b)))
    :effect (and (not (at ?v ?a)) (at ?v ?b) (increase (total-cost) 1.5)))
  (:action fly :parameters (?v - van ?b - town)
    :precondition (at ?v depot)
    :effect (and (not (at ?v depot)) (at ?v ?b) (increase (total-cost) 10)))
  (:action unbar :parameters (?t - town) :precondition (has key) :effect (not (closed ?t)))
  (:action load :parameters (?c - cargo ?v - van ?t - town)
    :precondition (and (at ?c ?t) (at ?v ?t)) :effect (and (in ?c ?v) (not (at ?c ?t))))
  (:action unload :parameters (?c - cargo ?v - van ?t - town)
    :precondition (and (in ?c ?v) (at ?v ?t)) :effect (and (at ?c ?t) (not (in ?c ?v)))))`

const round = `(define (problem round) (:domain post)
  (:objects V - van p q - PARCEL ash elm - town)
  (:init (= (total-cost) 0) (at v depot) (at p depot) (at q depot) (has key)
         (road depot ash) (road ash elm) (closed elm) (not (closed ash)))
  (:goal (and (at p elm) (at q elm)))
  (:metric minimize (total-cost)))`

// edited makes each replacement, of a text that must be there.
func edited(t testing.TB, source string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(t, source, pair[0])
		source = strings.Replace(source, pair[0], pair[1], 1)
	}
	return source
}

func actions(t testing.TB, source string) []Action {
	t.Helper()
	plan, err := ReadPlan("plan", source)
	require.NoError(t, err)
	return plan
}

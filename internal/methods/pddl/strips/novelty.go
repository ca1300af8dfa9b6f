package strips

// maxNoveltyBytes bounds the tables of pairs. Further groups of states are told apart by single facts.
const maxNoveltyBytes = 64 << 20

// The widths of a state: what it shows that no earlier state of its group did.
const (
	newFact = iota
	newPair
	nothingNew
)

// novelty favours states unlike those already seen with the same estimate,
// which leads a search off a plateau (Lipovetzky and Geffner, 2017).
type novelty struct {
	facts  int
	groups map[int]*seen
	bytes  int
}

type seen struct {
	facts bitset
	pairs []bitset
}

// width records a state in a group. Only pairs with one of the changed facts can be new.
func (n *novelty) width(group int, state bitset, changed []Fact) int {
	g := n.groups[group]
	if g == nil {
		g = &seen{facts: newBitset(n.facts)}
		n.bytes += 8 * len(state)
		if size := n.facts * (8*len(state) + 24); n.bytes+size <= maxNoveltyBytes {
			g.pairs = newMatrix(n.facts, n.facts)
			n.bytes += size
		}
		n.groups[group] = g
	}
	width := nothingNew
	for _, f := range changed {
		if g.pairs != nil && Pairs(g.pairs).join(f, state, state) {
			width = newPair
		}
	}
	if !state.within(g.facts) {
		g.facts.unite(state)
		width = newFact
	}
	return width
}

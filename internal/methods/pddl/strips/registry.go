package strips

import "slices"

// chunkWords is the size of a block of records. Blocks are never copied, so memory grows evenly.
const chunkWords = 1 << 13

// edge is an action applied to a registered state.
type edge struct{ from, action int32 }

// root is the edge by which the first state is reached.
var root = edge{-1, -1}

// registry numbers the states that a search has met. A record is a state, the
// edge that reached it, and some words for the search's own use.
type registry struct {
	stateWords, recordWords, perChunk int
	chunks                            [][]uint64
	// slots is a hash table of the states' numbers plus one, each under the high half of its hash.
	slots []uint64
	count int32
}

func newRegistry(facts, extraWords int) *registry {
	r := &registry{stateWords: wordsFor(facts), slots: make([]uint64, 256)}
	r.recordWords = r.stateWords + 1 + extraWords
	r.perChunk = max(chunkWords/r.recordWords, 1)
	return r
}

func (r *registry) record(id int32) []uint64 {
	at := int(id) % r.perChunk * r.recordWords
	return r.chunks[int(id)/r.perChunk][at : at+r.recordWords]
}

func (r *registry) state(id int32) bitset   { return r.record(id)[:r.stateWords] }
func (r *registry) extra(id int32) []uint64 { return r.record(id)[r.stateWords+1:] }

func (r *registry) link(id int32, by edge) {
	r.record(id)[r.stateWords] = uint64(uint32(by.from))<<32 | uint64(uint32(by.action))
}

// add returns a state's number, and whether it is new.
func (r *registry) add(state bitset, by edge) (id int32, isNew bool) {
	var hash uint64
	for _, word := range state {
		hash = (hash ^ word) * 0x9E3779B97F4A7C15
		hash ^= hash >> 29
	}
	hash = hash * 0xBF58476D1CE4E5B9 >> 32
	mask := uint64(len(r.slots) - 1)
	at := hash & mask
	for ; r.slots[at] != 0; at = (at + 1) & mask {
		if id := int32(r.slots[at]) - 1; r.slots[at]>>32 == hash && slices.Equal(r.state(id), state) {
			return id, false
		}
	}
	id = r.count
	if int(id)%r.perChunk == 0 {
		r.chunks = append(r.chunks, make([]uint64, r.perChunk*r.recordWords))
	}
	r.count++
	r.slots[at] = hash<<32 | uint64(r.count)
	copy(r.state(id), state)
	r.link(id, by)
	if int(r.count) > len(r.slots)*3/4 {
		r.grow()
	}
	return id, true
}

func (r *registry) grow() {
	slots := make([]uint64, 2*len(r.slots))
	mask := uint64(len(slots) - 1)
	for _, slot := range r.slots {
		if slot != 0 {
			at := slot >> 32 & mask
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = slot
		}
	}
	r.slots = slots
}

func (r *registry) bytes() int { return 8 * (len(r.slots) + len(r.chunks)*r.perChunk*r.recordWords) }

// path returns the actions that lead to a state.
func (r *registry) path(id int32) (actions []int32) {
	for id != 0 {
		link := r.record(id)[r.stateWords]
		id, actions = int32(link>>32), append(actions, int32(link))
	}
	slices.Reverse(actions)
	return actions
}

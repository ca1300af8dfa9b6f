package strips

import (
	"iter"
	"math/bits"
)

// bitset is a set of small numbers. A state is the set of the facts that hold in it.
type bitset []uint64

func wordsFor(size int) int { return size/64 + 1 }

func newBitset(size int, members ...int32) bitset {
	b := make(bitset, wordsFor(size))
	for _, i := range members {
		b.set(i)
	}
	return b
}

// newMatrix returns empty sets that lie side by side in memory.
func newMatrix(rows, size int) []bitset {
	words := wordsFor(size)
	cells, matrix := make(bitset, rows*words), make([]bitset, rows)
	for i := range matrix {
		matrix[i] = cells[i*words : (i+1)*words]
	}
	return matrix
}

func (b bitset) has(i int32) bool { return b[i>>6]&(1<<(i&63)) != 0 }
func (b bitset) set(i int32)      { b[i>>6] |= 1 << (i & 63) }
func (b bitset) unset(i int32)    { b[i>>6] &^= 1 << (i & 63) }

func (b bitset) hasAll(members []int32) bool {
	for _, i := range members {
		if !b.has(i) {
			return false
		}
	}
	return true
}

func (b bitset) within(other bitset) bool {
	for i, word := range b {
		if word&^other[i] != 0 {
			return false
		}
	}
	return true
}

func (b bitset) intersect(other bitset) {
	for i := range b {
		b[i] &= other[i]
	}
}

func (b bitset) unite(other bitset) {
	for i := range b {
		b[i] |= other[i]
	}
}

func (b bitset) members() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

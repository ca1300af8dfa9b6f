package strips

// buckets is a priority queue for small keys. Equal keys leave in the order they came.
type buckets[T any] struct {
	lists        [][]T
	lowest, size int
}

func (q *buckets[T]) push(key int, item T) {
	for len(q.lists) <= key {
		q.lists = append(q.lists, nil)
	}
	q.lists[key] = append(q.lists[key], item)
	q.lowest = min(q.lowest, key)
	q.size++
}

func (q *buckets[T]) pop() T {
	for len(q.lists[q.lowest]) == 0 {
		q.lists[q.lowest] = nil
		q.lowest++
	}
	list := q.lists[q.lowest]
	q.lists[q.lowest] = list[1:]
	q.size--
	return list[0]
}

// heap is a priority queue of numbers. Of equal keys, the lowest tie leaves first.
type heap []heapItem

type heapItem struct {
	key     int64
	tie, id int32
}

func (a heapItem) before(b heapItem) bool { return a.key < b.key || a.key == b.key && a.tie < b.tie }

func (h *heap) push(item heapItem) {
	items := append(*h, item)
	at := len(items) - 1
	for ; at > 0 && item.before(items[(at-1)/2]); at = (at - 1) / 2 {
		items[at] = items[(at-1)/2]
	}
	items[at] = item
	*h = items
}

func (h *heap) pop() heapItem {
	items := *h
	first, last, size := items[0], items[len(items)-1], len(items)-1
	at := 0
	for child := 1; child < size; child = 2*at + 1 {
		if child+1 < size && items[child+1].before(items[child]) {
			child++
		}
		if !items[child].before(last) {
			break
		}
		items[at], at = items[child], child
	}
	items[at] = last
	*h = items[:size]
	return first
}

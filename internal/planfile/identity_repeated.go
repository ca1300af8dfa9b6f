package planfile

// mostCompany bounds how far from a repeated item its company is looked for.
const mostCompany = 20

// pairByCompany pairs items that share a title, such as "Run the tests", by the items that they stand with.
// Their order, their numbers and their headings say less, since a group takes none of these along when it is moved.
func (m *matcher) pairByCompany() {
	count := [2]map[string]int{{}, {}}
	for side, items := range [][]Item{m.earlier, m.later} {
		for _, it := range items {
			count[side][title(it)]++
		}
	}
	single := func(title string) bool { return count[0][title] == 1 && count[1][title] == 1 }
	type meeting struct{ repeated, companion string }
	met, opens := map[meeting][]int{}, opening(m.earlier)
	for old, it := range m.earlier {
		if own := title(it); !single(own) && count[1][own] > 0 {
			for _, companion := range company(m.earlier, old, opens) {
				met[meeting{own, companion}] = append(met[meeting{own, companion}], old)
			}
		}
	}
	claims := map[int]map[int]int{}
	for now, it := range m.later {
		own := title(it)
		if single(own) || count[0][own] == 0 {
			continue
		}
		votes := map[int]int{}
		for _, companion := range company(m.later, now, opens) {
			if single(companion) {
				for _, old := range met[meeting{own, companion}] {
					votes[old]++
				}
			}
		}
		if old, won := winner(votes); won {
			if claims[old] == nil {
				claims[old] = map[int]int{}
			}
			claims[old][now] = votes[old]
		}
	}
	for old, votes := range claims {
		if now, won := winner(votes); won {
			m.pair(old, now)
		}
	}
}

// company returns the titles near an item under its heading or parent. If its own title recurs there, it is taken to
// end its group, unless it also opens the list.
func company(items []Item, at int, opens map[string]bool) []string {
	own := title(items[at])
	walk := func(step int) (titles []string, recurs bool) {
		for i := at + step; i >= 0 && i < len(items) && (i-at)*step <= mostCompany; i += step {
			if items[i].Place != items[at].Place {
				continue
			} else if title(items[i]) == own {
				return titles, true
			}
			titles = append(titles, title(items[i]))
		}
		return titles, false
	}
	before, recursBefore := walk(-1)
	after, recursAfter := walk(1)
	switch {
	case !recursBefore && !recursAfter:
		return append(before, after...)
	case opens[own]:
		return after
	}
	return before
}

// opening returns the titles with which one of the lists begins.
func opening(items []Item) map[string]bool {
	opens, begun := map[string]bool{}, map[string]bool{}
	for _, it := range items {
		if !begun[it.Place] {
			begun[it.Place], opens[title(it)] = true, true
		}
	}
	return opens
}

// winner returns the one key that has the most votes.
func winner(votes map[int]int) (key int, won bool) {
	most := 0
	for candidate, count := range votes {
		if count >= most {
			key, won, most = candidate, count > most, count
		}
	}
	return key, won
}

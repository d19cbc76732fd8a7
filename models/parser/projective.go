package parser

import "github.com/condense-go/condense/models/corpus"

// headsOf returns the head of each word from 1, with −1 for word 0.
func headsOf(words []corpus.Word) []int {
	heads := []int{-1}
	for _, w := range words {
		heads = append(heads, w.Head)
	}
	return heads
}

// makeProjective turns a forest into a tree that the decoder can find. Later
// roots go under the first. Then, while arcs cross, the shortest arc over a
// word that its head does not dominate is lifted to the head's own head.
func makeProjective(heads []int) {
	root := 0
	for word, head := range heads {
		if head == 0 {
			if heads[word] = root; root == 0 {
				root = word
			}
		}
	}
	var f family
	enter, leave := make([]int, len(heads)), make([]int, len(heads))
	for {
		f.set(heads)
		f.number(0, 0, enter, leave)
		lift, shortest := 0, len(heads)
		for word := 1; word < len(heads); word++ {
			head := heads[word]
			from, to := min(head, word), max(head, word)
			for under := from + 1; under < to && to-from < shortest; under++ {
				if enter[under] < enter[head] || enter[under] >= leave[head] {
					lift, shortest = word, to-from
				}
			}
		}
		if lift == 0 {
			return
		}
		heads[lift] = heads[heads[lift]]
	}
}

// number counts a subtree in preorder from next, so that a word dominates
// those whose enter is from its own up to its leave, which it returns.
func (f *family) number(word, next int, enter, leave []int) int {
	enter[word], leave[word] = next, next+1
	for child := f.first[word]; child != 0; child = f.next[child] {
		leave[word] = f.number(child, leave[word], enter, leave)
	}
	return leave[word]
}

package parser

import (
	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/models/corpus"
)

// family lists the children of each word of a tree, from left to right.
type family struct {
	// first[w] is the first child of w, and next[w] the sibling after it. Both are 0 if there is none.
	first, next []int
}

func (f *family) set(heads []int) {
	grow.Zeroed(&f.first, len(heads))
	grow.Zeroed(&f.next, len(heads))
	for word := len(heads) - 1; word > 0; word-- {
		f.next[word] = f.first[heads[word]]
		f.first[heads[word]] = word
	}
}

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
// That is the lifting of pseudo-projective parsing, without its marks on the
// relations. For n words, finding each lift takes O(n²) time at worst.
func makeProjective(heads []int) {
	root := 0
	for word, head := range heads {
		if head == 0 {
			heads[word] = root
			if root == 0 {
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

// number gives the words of a subtree their numbers in preorder, from next, and returns
// the first that it has not used. Word a then dominates b if enter[a] ≤ enter[b] < leave[a].
func (f *family) number(word, next int, enter, leave []int) int {
	enter[word] = next
	leave[word] = next + 1
	for child := f.first[word]; child != 0; child = f.next[child] {
		leave[word] = f.number(child, leave[word], enter, leave)
	}
	return leave[word]
}

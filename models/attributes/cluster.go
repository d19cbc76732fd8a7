package attributes

import (
	"cmp"
	"container/heap"
	"context"
)

// link is the chance that two names are synonyms, or its mean over the pairs of two groups.
type link struct {
	a, b   int32
	chance float64
}

// linkHeap has the greatest chance first.
type linkHeap []link

func (h linkHeap) Len() int      { return len(h) }
func (h linkHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h linkHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[j].chance, h[i].chance), cmp.Compare(h[i].a, h[j].a), cmp.Compare(h[i].b, h[j].b)) < 0
}
func (h *linkHeap) Push(l any) { *h = append(*h, l.(link)) }
func (h *linkHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// averageLink joins the two groups of the highest mean chance, down to a threshold. Names without a link count as 0.
// It returns the joins in order, whose chances never rise. A join keeps the number of a for the whole group.
func averageLink(ctx context.Context, names int, links []link, threshold float64) (joins []link, err error) {
	sizes, sums := make([]float64, names), make([]map[int32]float64, names)
	for i := range names {
		sizes[i] = 1
		sums[i] = map[int32]float64{}
	}
	var waiting linkHeap
	mean := func(a, b int32) float64 { return sums[a][b] / (sizes[a] * sizes[b]) }
	offer := func(a, b int32) {
		if chance := mean(a, b); chance >= threshold {
			heap.Push(&waiting, link{min(a, b), max(a, b), chance})
		}
	}
	for _, l := range links {
		sums[l.a][l.b] = l.chance
		sums[l.b][l.a] = l.chance
		offer(l.a, l.b)
	}
	for len(waiting) > 0 && ctx.Err() == nil {
		best := heap.Pop(&waiting).(link)
		a, b := best.a, best.b
		if sums[a] == nil || sums[b] == nil || mean(a, b) != best.chance {
			continue // a later offer has replaced it
		}
		joins = append(joins, best)
		sizes[a] += sizes[b]
		for other, sum := range sums[b] {
			delete(sums[other], b)
			if other != a {
				sums[a][other] += sum
				sums[other][a] = sums[a][other]
			}
		}
		sums[b] = nil
		for other := range sums[a] {
			offer(a, other)
		}
	}
	return joins, ctx.Err()
}

// groupsAfter returns for each name the least of its group, after the joins down to a threshold.
func groupsAfter(names int, joins []link, threshold float64) []int32 {
	groups := make([]int32, names)
	for i := range groups {
		groups[i] = int32(i)
	}
	for _, j := range joins {
		if j.chance >= threshold {
			groups[j.b] = j.a
		}
	}
	for i, lesser := range groups {
		groups[i] = groups[lesser]
	}
	return groups
}

package prefix

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
)

// These are tuned. They trade the time of pruning against that of the program on what it leaves.
const (
	cellsPerLevel = 0.6 // times the root of the points
	minCellPoints = 4
	lloydSteps    = 2
)

// cellsFor returns how many cells to prune by, or 0 if that does not pay. Some multiple of k² cells
// survives whatever their size, so a multiple of k·√points balances the two costs.
func cellsFor(points, k int) int {
	cells := int(cellsPerLevel * float64(k) * math.Sqrt(float64(points)))
	if points < minCellPoints*(cells+4*k) {
		return 0
	}
	return cells
}

// bounder is the bound of package prune, on cells whose edges are points. Moving each cell's weight
// to its edges can only lower a loss. So the best path of that spread data with a cut in a cell bounds
// every partition with a midpoint there.
type bounder struct {
	edges             []int32
	x, w              []float64 // the spread data
	forward, backward program
}

// prune drops the cuts of whole that no optimum has. It returns a penalty for what is left.
func (b *bounder) prune(whole *program, pieces *pieces, cells int, penalty float64) float64 {
	spread := b.spread(&whole.sums, pieces, cells)
	f, k := &b.forward, whole.k
	if len(spread.X) <= k || !f.load(spread, k) {
		return penalty
	}
	// The spread data's scale is another power of two.
	penalty, found := f.search(penalty*f.costScale, 0)
	toWhole := 1 / f.costScale
	if !found {
		return penalty * toWhole
	}
	upper := b.upperBound(whole)
	if !b.backward.load(mirror(spread), k) || !b.backward.relax(penalty) {
		return penalty * toWhole
	}
	// A margin covers a whole path. The errors in spreading are like those of a run's loss, at most
	// once for each point, and the other margin is more than that.
	rounding := 2*f.margin(penalty)*toWhole + float64(4*whole.margin(0)) + whole.spreadError(len(b.edges))
	limit := (upper+rounding)*f.costScale + float64(penalty*float64(k))
	b.keep(&whole.sums, limit)
	return penalty * toWhole
}

// spread returns the edges of the cells as points, in the units of s.
func (b *bounder) spread(s *sums, pieces *pieces, cells int) Points {
	grow.Empty(&b.edges, cells+len(pieces.list)+2)
	b.edges = pieces.appendEdges(b.edges, cells)
	// The centre is an edge, so that a pin is never spread, and all losses are about one point.
	centre, isEdge := slices.BinarySearch(b.edges, int32(s.points.Centre))
	if !isEdge {
		b.edges = slices.Insert(b.edges, centre, int32(s.points.Centre))
	}
	x, w := grow.To(&b.x, len(b.edges)), grow.To(&b.w, len(b.edges))
	lo, carried := 0, 0.0
	x[0] = s.position(0)
	for c, edge := range b.edges[1:] {
		// The points strictly between two edges are shared by the lever rule.
		hi := int(edge)
		x[c+1] = s.position(hi)
		weight := s.weight[hi] - s.weight[lo+1]
		up := (s.moment[hi] - s.moment[lo+1] - float64(x[c]*weight)) / (x[c+1] - x[c])
		if !(up > 0) {
			up = 0
		} else if up > weight {
			up = weight
		}
		w[c] = carried + (s.weight[lo+1] - s.weight[lo]) + (weight - up)
		lo, carried = hi, up
	}
	w[len(w)-1] = carried + (s.weight[lo+1] - s.weight[lo])
	return Points{X: x, W: w, Centre: centre, Pinned: s.points.Pinned}
}

// spreadError bounds what rounding in the spread weights does to a loss. Each cell's weight and
// moment err by a few roundings of the whole weight, and positions are below 2.
func (s *sums) spreadError(cells int) float64 {
	const roundingsPerCell = 256
	return float64(roundingsPerCell * unitRoundoff * float64(cells) * s.weight[s.last])
}

// mirror reflects the points in place.
func mirror(p Points) Points {
	slices.Reverse(p.X)
	slices.Reverse(p.W)
	for i, v := range p.X {
		p.X[i] = -v
	}
	p.Centre = len(p.X) - 1 - p.Centre
	return p
}

// upperBound returns the loss of a real partition: that of the spread data, after steps of Lloyd's
// algorithm that each move a cut towards the midpoint of its two levels.
func (b *bounder) upperBound(whole *program) float64 {
	ends := grow.To(&whole.ends, whole.k)
	for i, end := range b.forward.ends[:whole.k-1] {
		ends[i] = (b.edges[end-1] + 1 + b.edges[end]) / 2
	}
	ends[whole.k-1] = int32(whole.last)
	level := func(start, end int32) float64 {
		if whole.isPinned(start, end) {
			return 0
		}
		return (whole.moment[end] - whole.moment[start]) / (whole.weight[end] - whole.weight[start])
	}
	for range lloydSteps {
		start := int32(0)
		for i, end := range ends[:len(ends)-1] {
			midpoint := (level(start, end) + level(end, ends[i+1])) / 2
			for end > start+1 && whole.position(int(end)-1) > midpoint {
				end--
			}
			for end+1 < ends[i+1] && whole.position(int(end)) < midpoint {
				end++
			}
			ends[i], start = end, end
		}
	}
	return whole.lossOf(ends)
}

// keep leaves in s the two ends, and the cuts of each cell whose best path costs at most the limit.
func (b *bounder) keep(s *sums, limit float64) {
	n := len(b.edges)
	forward, backward := b.forward.cost[:n+1], b.backward.cost[:n+1]
	grow.Empty(&s.kept, s.last+1)
	s.kept = append(s.kept, 0)
	for cut := 1; cut < n; cut++ {
		if forward[cut]+backward[n-cut] > limit {
			continue
		}
		for point := b.edges[cut-1] + 1; point <= b.edges[cut]; point++ {
			s.kept = append(s.kept, point)
		}
	}
	s.kept = append(s.kept, int32(s.last))
	for cut, point := range s.kept {
		s.weight[cut], s.moment[cut] = s.weight[point], s.moment[point]
		s.squares[cut] = s.squares[point]
	}
	s.last = len(s.kept) - 1
	after, _ := slices.BinarySearch(s.kept, int32(s.pin+1))
	s.pin = after - 1
	s.pad()
}

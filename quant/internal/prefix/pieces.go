package prefix

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
)

// pieces is a rough measure of the points, made in O(k) time. It steers work and never decides a result.
//
// By the Panter–Dite formula, the optimal runs of smooth data are alike in size, the cube root of
// weight·width², which adds up along the line.
type pieces struct {
	list []piece
	// total is their size, and most is the most that one counts for: a wide gap is one cut, however wide.
	total, most float64
}

// piece reaches from the end of the one before it to its own end, which is a point.
type piece struct {
	end  int
	size float64
}

// cubeRoot is within 4%, and the same on every target, which math.Cbrt is not.
func cubeRoot(v float64) float64 {
	const bias = (1023 - 1023/3 - 1.0/32) * (1 << 52)
	return math.Float64frombits(math.Float64bits(v)/3 + bias)
}

// measure cuts about two pieces for each run. They shrink towards the ends, where gaps change most.
func (p *pieces) measure(s *sums, k int) {
	x, last := s.points.X, s.last-1
	stride := last/(2*k) + 1
	grow.Empty(&p.list, 4*k)
	total := 0.0
	for lo := 0; lo < last; {
		hi := lo + max(min(stride, lo, (last-lo)/2), 1)
		width := (x[hi] - x[lo]) * s.scale
		size := cubeRoot((s.weight[hi] - s.weight[lo]) * width * width)
		p.list = append(p.list, piece{hi, size})
		total += size
		lo = hi
	}
	for range 2 {
		p.most, total = total/float64(k), 0
		for _, piece := range p.list {
			total += p.counted(piece)
		}
	}
	p.total = total
}

func (p *pieces) counted(piece piece) float64 {
	if piece.size > p.most {
		return p.most
	}
	return piece.size
}

// penalty is twice the cost of a run, which is its size³/12.
func (p *pieces) penalty(k int) float64 {
	size := p.total / float64(k)
	return size * size * size / 6
}

// appendEdges appends the points that part about so many cells of like size: the first point, the
// last, and others between.
func (p *pieces) appendEdges(edges []int32, cells int) []int32 {
	lo := 0
	for _, piece := range p.list {
		points := piece.end - lo
		parts := min(int(p.counted(piece)/p.total*float64(cells))+1, points)
		step := points << 16 / parts // in fixed point
		for part := range parts {
			edges = append(edges, int32(lo+part*step>>16))
		}
		lo = piece.end
	}
	return append(edges, int32(lo))
}

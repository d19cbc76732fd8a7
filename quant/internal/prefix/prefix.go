// Package prefix is the quick way to partition some thousands of tame points into a few runs.
//
// The squared error of a run is Σw·x² − (Σw·x)²/Σw. The first term is the same for every partition,
// and prefix sums give the second, its loss, in O(1) time, with none of the set-up that each block
// costs in package dp. But the sums cancel. So it bounds its rounding error, and declines where that
// is too large beside the answer.
//
// Like package prune, it first proves that most cuts can go. Like dp, it then searches for a penalty.
package prefix

const (
	// Size is the most memory that a point takes, in bytes.
	Size = 64
	// MaxPoints is where one round of pruning leaves runs too long to sweep. It also keeps what the
	// compensated sums lose far below the lightest weight.
	MaxPoints = 1 << 16
	// maxRuns is the k past which the error bound would fail even for normal data. It grows as k³.
	maxRuns = 64
	// tolerance is the share of the error by which a partition may miss the optimum.
	tolerance = 0x1p-31
)

// Points ascend, are at most MaxPoints, and have positive weights.
type Points struct {
	X, W []float64
	// Counts says that the weights are whole numbers, whose sums are exact.
	Counts bool
	// Centre is the point from which positions are measured. If Pinned, its run has it as its
	// level, and it alone may weigh 0.
	Centre int
	Pinned bool
}

// Solver holds the buffers that a partition reuses.
type Solver struct {
	whole  program
	pieces pieces
	bounder
}

// Partition returns where each of the k runs of an optimal partition ends, or nil if it cannot
// prove one. A hint of the penalty saves time; 0 is none. The result lasts until the next call.
func (s *Solver) Partition(p Points, k int, hint float64) []int32 {
	w := &s.whole
	if k > maxRuns || !w.load(p, k) {
		return nil
	}
	penalty := hint * w.costScale
	cells := cellsFor(len(p.X), k)
	if !(penalty > 0) || cells > 0 {
		s.pieces.measure(&w.sums, k)
	}
	if !(penalty > 0) {
		penalty = s.pieces.penalty(k)
	}
	// A run of smooth data costs half a penalty. This only spares the passes where the proof would fail.
	if !(2*w.pathError(penalty) < tolerance*penalty*float64(k)/2 && penalty < 0x1p20*w.scatter()) {
		return nil
	}
	if cells > 0 {
		penalty = s.prune(w, &s.pieces, cells, penalty)
	}
	rounding, found := w.partition(penalty)
	if !found || !(rounding <= tolerance*(w.scatter()+w.lossOf(w.ends))) {
		return nil
	}
	for i, end := range w.ends {
		w.ends[i] = w.pointAt(end)
	}
	return w.ends
}

package kernels

import "math"

// SweepRoom is how many entries a [Sweep] may read and write after its last row.
const SweepRoom = rowGroup - 1

// These are tuned. Where a run has longRun cuts, rows are bracketed so many at a time. Elsewhere
// plainRows are solved between looks at the run's length.
const (
	longRun     = 40
	bracketRows = 32
	plainRows   = 128
)

// Sweep is the dynamic program on prefix sums, for runs of up to a few hundred points. Its slices
// have an entry for each cut, and [SweepRoom] more. For each row i it sets
//
//	Cost[i] = min over j of Base[j] + (Moment[j] − Moment[i])²/(From[j] − Weight[i]), plus Penalty
//
// It relies on two things: the best j never falls as i grows, and Base[j] + Squares[j] never falls,
// nor exceeds what a row's cost plus Squares is through j. So it scans from where an earlier
// row's best j was, and stops where that sum alone is too much. A NaN never wins.
type Sweep struct {
	Cost []float64
	// Start[i] is at most the best j: it is the last that beat all before it by over Margin.
	Start                   []int32
	Base, From              []float64
	Weight, Moment, Squares []float64
	// Margin widens each comparison that passes over a candidate, to allow for rounding.
	Penalty, Margin float64
	// Work is how many more candidates it may scan, each for four rows.
	Work int
}

// Rows solves the rows from lo up to hi with the candidates from first to last, where first ≤ lo
// and first ≤ last. It reports false if the work ran out.
//
// Where last is past lo, the candidates are only those before a row, and Base may be Cost. Otherwise
// Base must not overlap the rows. Time is O(rows·points in a run).
func (s *Sweep) Rows(lo, hi, first, last int) bool {
	size := hi + SweepRoom
	must(min(len(s.Cost), len(s.Start), len(s.Weight), len(s.Moment), len(s.Squares)) >= size &&
		min(len(s.Base), len(s.From)) > min(last, hi) && size <= math.MaxInt32, "Sweep needs room for its rows")
	must(0 <= first && first <= min(lo, last), "Sweep needs a first candidate")
	for lo < hi && s.Work > 0 {
		next, count := lo, plainRows
		if lo-first >= longRun {
			next, count = s.bracketed(lo, min(lo+bracketRows, hi), first, min(last, lo-1)), rowGroup
		}
		if next == lo {
			next = s.rows(lo, min(lo+count, hi), first, last, s.Margin)
		}
		lo, first = next, int(s.Start[next-1])
	}
	return lo >= hi
}

// bracketed solves as many of the rows as no candidate from lo on can serve, and returns the next.
// It solves the last ones first, as their best candidate bounds that of all.
func (s *Sweep) bracketed(lo, hi, first, last int) (next int) {
	if last == lo-1 {
		limit := s.Base[last] + s.Squares[last] - s.Margin
		for hi-lo >= 2*rowGroup && !(s.through(first, hi-1) < limit) {
			hi -= rowGroup
		}
	}
	if hi-lo < 2*rowGroup {
		return lo
	}
	s.rows(hi-rowGroup, hi, first, last, -s.Margin) // leaves a Start that is at least the best j
	return min(s.rows(lo, hi, first, int(s.Start[hi-1]), s.Margin), hi)
}

// through returns the cost of row i by candidate j, plus Squares, without the penalty.
func (s *Sweep) through(j, i int) float64 {
	apart := s.Moment[j] - s.Moment[i]
	return s.Base[j] + apart*apart/(s.From[j]-s.Weight[i]) + s.Squares[i]
}

// rows solves groups of rows until the work is used up, and returns the next row. A row's Start is the
// last candidate that beat all before it by over the lead.
//
//go:noinline
func (s *Sweep) rows(row, end, first, last int, lead float64) (next int) {
	work := min(s.Work, chunk)
	next, left := sweepVector(s, row, end, first, last, work, lead)
	if next == row {
		next, left = s.rowsPortably(row, end, first, last, work, lead)
	}
	s.Work -= work - left
	return next
}

func (s *Sweep) rowsPortably(row, end, first, last, work int, lead float64) (next, left int) {
	for {
		stop := s.scanEnd(row, first, last)
		work -= stop - first
		var totals [rowGroup]float64
		for lane := range totals {
			totals[lane] = s.solve(row+lane, first, stop, lead)
		}
		// A row is final if no candidate within its group could beat it.
		final, limit := 1, totals[0]+(s.Penalty-s.Margin)
		for final < rowGroup && (row >= last || !(totals[final] > limit)) {
			final++
		}
		row += final
		if row >= end || work <= 0 {
			return row, work
		}
		first = int(s.Start[row-1])
	}
}

// scanEnd returns where the scan of a group ends. The first candidate bounds the cost of its last row.
func (s *Sweep) scanEnd(row, first, last int) int {
	if row < last {
		last = row - 1
	}
	i := row + rowGroup - 1
	apart := s.Moment[first] - s.Moment[i]
	limit := s.Base[first] + apart*apart/(s.From[first]-s.Weight[i])
	limit += s.Squares[i] + s.Margin
	stop := first + 1
	for stop <= last && !(s.Base[stop]+s.Squares[stop] > limit) {
		stop++
	}
	return stop
}

// solve solves one row, and returns its cost plus Squares, without the penalty.
func (s *Sweep) solve(i, first, stop int, lead float64) float64 {
	moment, weight := s.Moment[i], s.Weight[i]
	base := s.Base[first:stop]
	moments, from := s.Moment[first:][:len(base)], s.From[first:][:len(base)]
	best, start := math.Inf(1), 0
	for j, b := range base {
		apart := moments[j] - moment
		cost := b + apart*apart/(from[j]-weight)
		if cost+lead < best {
			start = j
		}
		if cost < best {
			best = cost
		}
	}
	s.Cost[i], s.Start[i] = best+s.Penalty, int32(first+start)
	return best + s.Squares[i]
}

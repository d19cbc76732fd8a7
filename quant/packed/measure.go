package packed

import (
	"slices"

	"github.com/condense-go/condense/kernels"
)

// Report says how a tensor's rows fared. A row's error is its Σ(x−x̂)²/Σx². That of a row of zeros
// is over the mean row's Σx² instead.
type Report struct {
	// Squares is Σx² of the whole tensor, over which its error is taken.
	Squares       float64
	WorstRow      int
	WorstRowError float64
	// RowsWorseThanZeros counts those that are further from their weights than zeros would be.
	// With block scales there are none.
	RowsWorseThanZeros int
}

// measureBatch weights are decoded at a time.
const measureBatch = 8192

// tally is the errors of some rows.
type tally struct {
	miss, total float64
	Report
	// The row of zeros with the greatest error.
	zerosRow  int
	zerosMiss float64
}

func (t *tally) addRow(row int, miss, total float64) {
	t.miss, t.total = t.miss+miss, t.total+total
	if miss > total {
		t.RowsWorseThanZeros++
	}
	if total > 0 {
		t.noteWorst(row, miss/total)
	} else if miss > t.zerosMiss {
		t.zerosRow, t.zerosMiss = row, miss
	}
}

func (t *tally) noteWorst(row int, relativeError float64) {
	if relativeError > t.WorstRowError {
		t.WorstRow, t.WorstRowError = row, relativeError
	}
}

// measure decodes t, and returns its error and that of its worst row.
func measure(t *Tensor, src *source, s *settings) (float64, Report, error) {
	rows := max(1, measureBatch/t.columns) // in a job
	parts := make([]tally, ceilDiv(t.rows, rows))
	err := s.inParallel(len(parts), func() func(int) {
		buffer, decoded := make([]float32, min(measureBatch, src.n)), make([]float32, min(measureBatch, src.n))
		return func(job int) {
			row, end := job*rows, min((job+1)*rows, t.rows)*t.columns
			var miss, total float64
			for lo := row * t.columns; lo < end; lo += measureBatch {
				x := src.values(buffer[:min(measureBatch, end-lo)], lo)
				t.expand(decoded[:len(x)], lo)
				for at := 0; at < len(x); at += t.columns {
					stop := at + min(t.columns, len(x)-at)
					moreMiss, moreTotal := kernels.SquaredError(x[at:stop], decoded[at:stop])
					miss, total = miss+moreMiss, total+moreTotal
					if lo+stop == (row+1)*t.columns {
						parts[job].addRow(row, miss, total)
						miss, total = 0, 0
						row++
					}
				}
			}
		}
	})
	var all tally
	for _, part := range parts {
		all.miss, all.total = all.miss+part.miss, all.total+part.total
		all.RowsWorseThanZeros += part.RowsWorseThanZeros
		all.noteWorst(part.WorstRow, part.WorstRowError)
	}
	if all.total == 0 {
		return 0, Report{}, err
	}
	for _, part := range parts {
		all.noteWorst(part.zerosRow, part.zerosMiss/all.total*float64(t.rows))
	}
	all.Squares = all.total
	return all.miss / all.total, all.Report, err
}

// stretch is the weighted error of a few neighbouring weights, and their weighted size without the largest.
type stretch struct{ miss, size float64 }

const stretchLength = 32

func stretchesOf(t *Tensor, src *source, s *settings) ([]stretch, error) {
	all := make([]stretch, ceilDiv(src.n, stretchLength))
	return all, s.inParallel(ceilDiv(src.n, measureBatch), func() func(int) {
		buffer, decoded := make([]float32, measureBatch), make([]float32, measureBatch)
		w := slices.Repeat([]float32{1}, measureBatch)
		return func(job int) {
			lo := job * measureBatch
			x := src.values(buffer[:min(measureBatch, src.n-lo)], lo)
			t.expand(decoded[:len(x)], lo)
			src.importances(w[:len(x)], lo)
			for at := 0; at < len(x); at += stretchLength {
				end := min(at+stretchLength, len(x))
				all[(lo+at)/stretchLength] = stretchOf(x[at:end], decoded[at:end], w[at:end])
			}
		}
	})
}

func stretchOf(x, decoded, w []float32) (s stretch) {
	var largest float64
	for i, v := range x {
		gap, weight := float64(v)-float64(decoded[i]), float64(w[i])
		square := float64(weight * float64(float64(v)*float64(v)))
		s.miss += float64(weight * float64(gap*gap))
		if square > largest {
			square, largest = largest, square
		}
		s.size += square
	}
	if s.size == 0 {
		s.size = largest
	}
	return s
}

// robustError is a mean of the stretches' relative errors, each at most 1. None counts for more than one of
// median size, and no one weight makes its stretch's error look small, so outliers cannot dominate it.
func robustError(stretches []stretch) float64 {
	var sizes []float64
	step := len(stretches)/4096 | 1 // odd, to keep out of step with the rows
	for i, s := range slices.DeleteFunc(slices.Clone(stretches), func(s stretch) bool { return s.size == 0 }) {
		if i%step == 0 {
			sizes = append(sizes, s.size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	median := sizes[len(sizes)/2]
	var miss, size float64
	for _, s := range stretches {
		unit := max(s.size, median)
		miss, size = miss+min(s.miss/unit, 1), size+s.size/unit
	}
	return miss / size
}

package quant

import (
	"errors"
	"fmt"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/sequence"
)

// Segments is a sequence cut into runs, each with one level.
type Segments struct {
	// Ends[i] is the index after the last value of segment i. The last is the length of the sequence.
	Ends []int
	// Levels are the weighted means of the segments.
	Levels []float64
	// Counts are the numbers of finite values in them, those of weight 0 too.
	Counts []int64
	// SSE and Skipped are as in a [Codebook].
	SSE     float64
	Skipped int64
}

// Segment cuts x, in its given order, into the k segments whose means leave the least squared
// error, as R's Cksegs.1d.dp does. If x changes its value fewer than k−1 times, there are fewer. A value
// that is skipped, or of weight 0, joins the segment before it.
//
// It takes [WithWeights], [WithSkipNonFinite], [WithContext] and [WithMemoryLimit], and runs on one
// thread. That takes O(k·n log n) time on noisy data, and O(k·n²) at worst. k·n may be up to 2³⁰.
func Segment[T Value](x []T, k int, opts ...Option) (*Segments, error) {
	c := columnOf(x)
	r, err := newPlainRequest(k, opts, "a segmentation")
	if err != nil {
		return nil, err
	}
	if err := r.attach(&c); err != nil {
		return nil, err
	}
	points := sequence.Points{W: make([][]float64, 1)}
	var starts []int // of the points
	for i := range x {
		v, w := c.Value(i), c.Weight(i)
		if err := column.Check(&r.Job, i, v, w); err != nil {
			return nil, exported(err)
		}
		if column.Finite(v) && points.Append(v, []float64{w}) {
			starts = append(starts, i)
		}
	}
	ends, err := points.Segment(&r.Job)
	if err != nil {
		return nil, err
	}
	s, start := new(Segments), 0
	starts = append(starts, len(x))
	for _, end := range ends {
		part := c.Slice(start, starts[end])
		mean, err := r.meanOf(&part)
		if err != nil {
			return nil, err
		}
		start = starts[end]
		s.Ends, s.Levels = append(s.Ends, start), append(s.Levels, mean.Levels[0])
		s.Counts = append(s.Counts, mean.Counts[0])
		s.SSE += mean.SSE
		s.Skipped += mean.Skipped
	}
	return s, nil
}

// newPlainRequest refuses the options that only [Fit] and its kin serve.
func newPlainRequest(k int, opts []Option, what string) (request, error) {
	r, err := newRequest(k, opts)
	if err == nil && (r.Abs || r.Pin || r.Method != job.Pruned || Objective(r.Objective) != Mean) {
		err = fmt.Errorf("%s takes no constraint, and no other method or objective", what)
	}
	return r, err
}

// meanOf fits one level to some values, with all the care that a fit takes over their scale. It
// returns nil if none has weight.
func (r *request) meanOf(c *column.Column) (*Codebook, error) {
	one, book := r.Job, new(Codebook)
	one.K = 1
	ws := pool.Get().(*Workspace)
	defer ws.release()
	err := ws.fit(book, &one, c)
	if errors.Is(err, ErrEmpty) {
		return nil, nil
	}
	return book, err
}

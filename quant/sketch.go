package quant

import (
	"context"
	"errors"
	"runtime"

	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/sketch"
)

// Sketch fits data that is too large to hold, or is spread over shards, in a few
// passes. In each, [Add] all the data in any chunks and any order, then call
// [Sketch.EndPass], until its estimate is exact.
//
// A Sketch is not safe for concurrent use: give each goroutine or machine a
// [Sketch.Fork], and merge them. Without weights, no result and no serialized byte
// depends on the order of adding and merging.
type Sketch struct{ state sketch.State }

// Estimate is what a [Sketch] knows after a pass.
type Estimate struct {
	// Codebook describes the data truly: its counts, bounds and SSE are no estimates.
	Codebook *Codebook
	// Bound is proven to be at least Codebook.SSE less the optimal SSE.
	Bound float64
	// Exact reports that Codebook is optimal. Otherwise another pass comes closer.
	Exact bool
}

var errNoSketch = errors.New("a Sketch comes from NewSketch, Fork or UnmarshalBinary")

func (s *Sketch) isUnmade() bool { return s == nil || s.state.Job.K == 0 }

// NewSketch returns an empty sketch for k levels. It takes the options of [Fit],
// but weights go to [Add], and only [Pruned] and [Mean] are served.
func NewSketch(k int, opts ...Option) (*Sketch, error) {
	r, err := newRequest(k, opts)
	switch {
	case err != nil:
		return nil, err
	case r.weights.Weighted:
		return nil, errors.New("a sketch takes weights with each chunk: give them to Add")
	case r.Method != job.Pruned || Objective(r.Objective) != Mean:
		return nil, errors.New("a sketch uses only the pruned method and the mean objective")
	}
	state, err := sketch.New(r.Job)
	if err != nil {
		return nil, err
	}
	return &Sketch{state}, nil
}

// Add gives s a chunk of the data. Of the options it takes [WithContext], and
// [WithWeights] for every chunk or for none; weights may be up to 1e280. A chunk
// with a bad value or weight is refused whole.
func Add[T Value](s *Sketch, chunk []T, opts ...Option) error {
	if s.isUnmade() {
		return errNoSketch
	}
	r := request{Job: s.state.Job}
	for _, o := range opts {
		switch {
		case o.kind == optWeights:
			r.weights = o.weights
		case o.kind == optContext && o.ctx != nil:
			r.Ctx = o.ctx
		case o.kind != optNone && o.kind != optContext:
			return errors.New("a chunk takes only weights and a context: give other options to NewSketch")
		}
	}
	c := columnOf(chunk)
	if err := r.attach(&c); err != nil {
		return err
	}
	return exported(s.state.Add(&r.Job, &c))
}

// Fork returns a sketch in the same pass as s that has seen nothing in it yet.
func (s *Sketch) Fork() *Sketch {
	if s == nil {
		return new(Sketch)
	}
	return &Sketch{s.state.Fork()}
}

// Merge adds to s what other has seen in this pass. In the first pass the two need
// the same k and options; in a later one they must be forks of one sketch.
func (s *Sketch) Merge(other *Sketch) error {
	if s.isUnmade() || other == nil {
		return errNoSketch
	}
	return s.state.Merge(&other.state)
}

// EndPass returns the best codebook so far, and starts the next pass. If this pass
// saw other data than the first, it returns [ErrChanged] and starts this one again.
// If the next pass would need more than the memory limit, [Add] says so.
func (s *Sketch) EndPass() (Estimate, error) {
	if s.isUnmade() {
		return Estimate{}, errNoSketch
	}
	outcome, err := s.state.EndPass()
	if err != nil {
		return Estimate{}, err
	}
	book := new(Codebook)
	book.setLevels(outcome.Result, s.state.Job.Abs)
	book.count(s.state.Census(book.Thresholds))
	return Estimate{book, outcome.Bound, outcome.Exact}, nil
}

// MarshalBinary returns the whole state of s, with a version and a checksum.
func (s *Sketch) MarshalBinary() ([]byte, error) {
	if s.isUnmade() {
		return nil, errNoSketch
	}
	return s.state.Marshal()
}

// UnmarshalBinary replaces s, which may be a zero Sketch, with a stored one. It
// keeps the context of s.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	if s == nil {
		return errors.New("there is no Sketch to read into")
	}
	j := s.state.Job
	if j.Ctx == nil {
		j.Ctx, j.Threads = context.Background(), runtime.GOMAXPROCS(0)
	}
	state, err := sketch.Unmarshal(j, data)
	if err == nil {
		s.state = state
	}
	return err
}

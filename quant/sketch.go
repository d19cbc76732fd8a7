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
//
// The zero Sketch has seen nothing and has no k. It can be stored, and it merges with any sketch.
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

var errNoSketch = errors.New("a Sketch comes from NewSketch, Fork, Merge or UnmarshalBinary")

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
// the same k and options; in a later one they must be forks of one sketch. A zero s
// becomes a copy of other, with its own context and threads. Merge does not change other.
func (s *Sketch) Merge(other *Sketch) error {
	switch {
	case s == nil || other == nil:
		return errNoSketch
	case other.isUnmade():
		return nil
	case !s.isUnmade():
		return s.state.Merge(&other.state)
	}
	state, own := other.state.Fork(), s.runner()
	state.Job.Ctx, state.Job.Threads = own.Ctx, own.Threads
	err := state.Merge(&other.state)
	if err == nil {
		s.state = state
	}
	return err
}

// SetThreads sets the most goroutines that s and its later forks use, as [WithThreads] does. It
// is not stored: a zero sketch has GOMAXPROCS, and [Sketch.UnmarshalBinary] keeps what s had.
func (s *Sketch) SetThreads(n int) {
	if s != nil {
		s.state.Job.Threads = n
		s.state.Job = s.runner()
	}
}

// runner returns the job of s, with the default context and threads where it has none.
func (s *Sketch) runner() job.Job {
	j := s.state.Job
	if j.Ctx == nil {
		j.Ctx = context.Background()
	}
	if j.Threads < 1 {
		j.Threads = runtime.GOMAXPROCS(0)
	}
	return j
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
	book.count(outcome.Census(book.Thresholds))
	return Estimate{book, outcome.Bound, outcome.Exact}, nil
}

// MarshalBinary returns the whole state of s, with a version and a checksum.
func (s *Sketch) MarshalBinary() ([]byte, error) {
	if s == nil {
		return nil, errNoSketch
	}
	return s.state.Marshal()
}

// UnmarshalBinary replaces s, which may be a zero Sketch, with a stored one. It
// keeps the context and the threads of s.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	if s == nil {
		return errors.New("there is no Sketch to read into")
	}
	state, err := sketch.Unmarshal(s.runner(), data)
	if err == nil {
		s.state = state
	}
	return err
}

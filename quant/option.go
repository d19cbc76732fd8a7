package quant

import (
	"context"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
)

// MaxLevels is the largest k.
const MaxLevels = 1 << 16

// Method is a way to find the levels.
type Method int

const (
	// Pruned, the default, is Ckmeans.1d.dp++ made exact: it passes over only the
	// places where it has proved that no boundary lies.
	Pruned = Method(job.Pruned)
	// Quadratic is the original Ckmeans.1d.dp, for comparison. It is exact, and
	// takes O(k·n²) time and O(k·n) memory.
	Quadratic = Method(job.Quadratic)
	// Bisection is NOT exact, and is there for comparison. The Ckmeans.1d.dp++
	// paper leaves its binary search open; this reading stops at the first split
	// that lies midway between its two levels, which can be far from the best.
	Bisection = Method(job.Bisection)
)

// String returns the method's name in lower case.
func (m Method) String() string {
	if m < Pruned || m > Bisection {
		return fmt.Sprintf("Method(%d)", int(m))
	}
	return [...]string{"pruned", "quadratic", "bisection"}[m]
}

// Option changes how a fit is made. The zero Option changes nothing, and of two
// of a kind the later one holds.
type Option struct {
	kind    optionKind
	number  int64
	ctx     context.Context
	weights column.Weights
}

type optionKind uint8

const (
	optWeights optionKind = iota + 1
	optZero
	optSymmetry
	optSkip
	optThreads
	optContext
	optMethod
	optMemory
	optObjective
)

// WithWeights multiplies the squared error of x[i] by w[i], which must be finite
// and not negative. A value of weight 0 gets a code, and no say in the levels.
// A nil w is no weights.
func WithWeights[W float32 | float64](w []W) Option {
	o := Option{kind: optWeights, weights: column.Weights{Weighted: w != nil}}
	if unsafe.Sizeof(W(0)) == 4 {
		o.weights.W32 = view[float32](w)
	} else {
		o.weights.W64 = view[float64](w)
	}
	return o
}

// WithZero makes one of the k levels exactly 0, whether or not a value uses it.
func WithZero() Option { return Option{kind: optZero} }

// WithSymmetry makes the levels ± pairs, and 0 if k is odd. With an even k, a pair
// that is best at ±0 is given as one level.
func WithSymmetry() Option { return Option{kind: optSymmetry} }

// WithSkipNonFinite leaves out NaN and infinite values, which are otherwise
// errors, and counts them in [Codebook.Skipped].
func WithSkipNonFinite() Option { return Option{kind: optSkip} }

// WithThreads uses at most n goroutines. The default, and any n below 1, is
// GOMAXPROCS. The result does not depend on n.
func WithThreads(n int) Option { return Option{kind: optThreads, number: int64(n)} }

// WithContext ends a fit with the context's error once that is cancelled.
func WithContext(ctx context.Context) Option { return Option{kind: optContext, ctx: ctx} }

// WithMethod chooses another method than [Pruned].
func WithMethod(m Method) Option { return Option{kind: optMethod, number: int64(m)} }

// WithMemoryLimit refuses, with [ErrMemoryLimit], a fit that needs more than about
// this many bytes beyond its input. The default, and any number below 1, is no limit.
func WithMemoryLimit(bytes int64) Option { return Option{kind: optMemory, number: bytes} }

// request is a call's options, read.
type request struct {
	job.Job
	weights column.Weights
}

func newRequest(k int, opts []Option) (request, error) {
	r, zero := request{Job: job.Job{Ctx: context.Background(), K: k}}, false
	for i := range opts {
		switch o := &opts[i]; o.kind {
		case optWeights:
			r.weights = o.weights
		case optZero:
			zero = true
		case optSymmetry:
			r.Abs = true
		case optSkip:
			r.Skip = true
		case optThreads:
			r.Threads = int(o.number)
		case optContext:
			if o.ctx != nil {
				r.Ctx = o.ctx
			}
		case optMethod:
			r.Method = job.Method(o.number)
		case optObjective:
			r.Objective = dp.Objective(o.number)
		case optMemory:
			r.Limit = max(o.number, 0)
		}
	}
	if r.Threads < 1 {
		r.Threads = runtime.GOMAXPROCS(0)
	}
	if r.Pin = zero; r.Abs {
		r.K, r.Pin = (k+1)/2, k%2 == 1
	}
	switch {
	case k < 1 || k > MaxLevels:
		return r, fmt.Errorf("%w: k is %d, and must be from 1 to %d", ErrLevels, k, MaxLevels)
	case zero && !r.Pin:
		return r, fmt.Errorf("%w: symmetric levels that include 0 need an odd k, not %d", ErrLevels, k)
	case r.Method < job.Pruned || r.Method > job.Bisection:
		return r, fmt.Errorf("unknown %v", Method(r.Method))
	}
	return r, Objective(r.Objective).check(&r.Job)
}

// newRequestFor reads options where k is not known, and gives c their weights.
func newRequestFor(c *column.Column, opts []Option) (request, error) {
	r, err := newRequest(3, opts) // three levels suit any options
	if err != nil {
		return r, err
	}
	return r, r.attach(c)
}

// attach gives c the request's weights.
func (r *request) attach(c *column.Column) error {
	if r.weights.Weighted && r.weights.Count() != c.Len() {
		return fmt.Errorf("%d weights for %d values: each value needs one", r.weights.Count(), c.Len())
	}
	c.Weights = r.weights
	return nil
}

package quant

import (
	"context"
	"fmt"
	"runtime"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
)

// anyK stands in where k is not known. It is odd and above 1, so it suits any options.
const anyK = 3

// request is what a call's options add up to.
type request struct {
	job.Job
	weights column.Weights
}

func newRequest(k int, opts []Option) (request, error) {
	r := request{Job: job.Job{Ctx: context.Background(), K: k}}
	zero := false
	for i := range opts {
		o := &opts[i]
		switch o.kind {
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
	r.Pin = zero
	if r.Abs {
		// A run of magnitudes gives a ± pair, or the level at 0.
		r.K, r.Pin = (k+1)/2, k%2 == 1
	}
	return r, r.check(k, zero)
}

// check returns an error unless the options go together, and with k. zero says that a level
// at 0 was asked for.
func (r *request) check(k int, zero bool) error {
	switch {
	case k < 1 || k > MaxLevels:
		return fmt.Errorf("%w: k is %d, and must be from 1 to %d", ErrLevels, k, MaxLevels)
	case zero && !r.Pin:
		return fmt.Errorf("%w: symmetric levels that include 0 need an odd k, not %d", ErrLevels, k)
	case !Method(r.Method).isKnown():
		return fmt.Errorf("unknown %v", Method(r.Method))
	}
	return Objective(r.Objective).check(&r.Job)
}

// newRequestFor reads options where k is not known, and gives c their weights.
func newRequestFor(c *column.Column, opts []Option) (request, error) {
	r, err := newRequest(anyK, opts)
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

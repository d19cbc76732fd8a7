// Package job states what a fit is asked for, and the ways it can fail.
package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/condense-go/condense/quant/internal/dp"
)

// Method is a way to partition sorted points.
type Method int

// The methods.
const (
	Pruned Method = iota
	Quadratic
	Bisection
)

// Job is what the stages are asked to fit. The constraints come down to Abs and Pin: symmetric
// levels are a fit of magnitudes, with a level pinned at 0 if k is odd.
type Job struct {
	Ctx context.Context
	// K is the number of runs, a pinned one included.
	K int
	// Abs fits magnitudes, and Pin holds one level at 0.
	Abs, Pin bool
	// Skip leaves out values that are not finite.
	Skip      bool
	Method    Method
	Objective dp.Objective
	Threads   int
	// Limit is the working memory allowed, in bytes; 0 is any.
	Limit int64
}

// The causes of failure, which package quant exports.
var (
	ErrEmpty       = errors.New("no values to fit")
	ErrNotFinite   = errors.New("value is NaN or infinite")
	ErrWeight      = errors.New("weight is negative, NaN or infinite")
	ErrMemoryLimit = errors.New("memory limit is too low")
	ErrTooLarge    = errors.New("input is too large")
	ErrChanged     = errors.New("data changed between passes")
)

// BadInput is a value or weight that cannot be fitted.
type BadInput struct {
	Index int
	Err   error
}

func (e BadInput) Error() string { return fmt.Sprintf("index %d: %v", e.Index, e.Err) }

// Afford returns an error if count things of size bytes pass the limit.
func (j *Job) Afford(count, size int64, what string) error {
	if j.Limit > 0 && count > j.Limit/size {
		return fmt.Errorf("%w: an exact answer needs about %d bytes for %d %s, and %d are allowed",
			ErrMemoryLimit, count*size, count, what, j.Limit)
	}
	return nil
}

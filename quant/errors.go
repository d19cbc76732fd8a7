package quant

import (
	"errors"
	"fmt"

	"github.com/condense-go/condense/quant/internal/job"
)

// The causes of failure, to be tested with [errors.Is].
var (
	// ErrEmpty means that no value is finite and of positive weight.
	ErrEmpty = job.ErrEmpty
	// ErrLevels means that k is out of range, or cannot meet the constraints.
	ErrLevels = errors.New("unusable number of levels")
	// ErrNotFinite is the cause of an [InputError] about a value.
	ErrNotFinite = job.ErrNotFinite
	// ErrWeight is the cause of an [InputError] about a weight.
	ErrWeight = job.ErrWeight
	// ErrMemoryLimit means that an exact answer needs more than [WithMemoryLimit] allows.
	ErrMemoryLimit = job.ErrMemoryLimit
	// ErrTooLarge means that the input is past a limit, which the message states.
	ErrTooLarge = job.ErrTooLarge
	// ErrChanged means that a later pass of a [Sketch] or of [FitSource] saw other data than the first.
	ErrChanged = job.ErrChanged
)

// InputError names the first value or weight that cannot be used.
type InputError struct {
	// Index counts from 0 in the slice that the caller gave.
	Index int64
	// Err is [ErrNotFinite] or [ErrWeight], or wraps [ErrTooLarge].
	Err error
}

func (e *InputError) Error() string { return fmt.Sprintf("index %d: %v", e.Index, e.Err) }

// Unwrap returns the cause.
func (e *InputError) Unwrap() error { return e.Err }

// exported puts a stage's error into the form that callers know.
func exported(err error) error {
	if bad, ok := errors.AsType[job.BadInput](err); ok {
		return &InputError{int64(bad.Index), bad.Err}
	}
	return err
}

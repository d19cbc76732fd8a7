package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/quant"
)

const (
	// defaultLoadLimit is the most data that is loaded; more is streamed.
	defaultLoadLimit = 128 << 20
	// chunkLength is the number of values read at a time.
	chunkLength = 1 << 20
)

// errTooBigToLoad sends a fit from memory to the stream.
var errTooBigToLoad = errors.New("too big to load")

// fitJob fits a dataset, in memory if it is small and otherwise in passes.
type fitJob struct {
	console *console
	data    *dataset
	k       int
	threads int
	options []quant.Option
	memory  int64 // 0 for no limit
	streams bool  // whether the method can
	widens  bool  // whether values are held as float64, whatever their type
}

func (j *fitJob) run(ctx context.Context) (*fitResult, error) {
	fit := map[dtype.Type]func(context.Context, *fitJob, *fitResult) error{
		dtype.Float16:  fitAs[quant.Float16],
		dtype.BFloat16: fitAs[quant.BFloat16],
		dtype.Float32:  fitAs[float32],
		dtype.Float64:  fitAs[float64],
	}
	result := j.newResult()
	result.asked = j.k
	start := time.Now()
	err := fit[result.valueType](ctx, j, result)
	result.elapsed = time.Since(start)
	return result, err
}

func (j *fitJob) newResult() *fitResult {
	return &fitResult{source: j.data.String(), stored: j.data.storedTypes(), valueType: j.data.valueType(), weighted: j.data.weighted()}
}

func fitAs[T quant.Value](ctx context.Context, j *fitJob, result *fitResult) error {
	err := fitLoaded[T](ctx, j, result)
	if !errors.Is(err, errTooBigToLoad) && !errors.Is(err, quant.ErrMemoryLimit) {
		return err
	}
	if !j.streams {
		return fmt.Errorf("%s: does not fit in memory, or in --memory, and only --method pruned can stream it", j.data)
	}
	result.loading = 0
	debug.FreeOSMemory() // of whatever was loaded
	return fitStreamed[T](ctx, j, result)
}

// bytesPerValue includes the weight.
func (j *fitJob) bytesPerValue() int64 {
	size := int64(j.data.valueType().Size())
	if j.widens {
		size = 8
	}
	if j.data.weighted() {
		size += 8
	}
	return size
}

// loadLimit is the most values to load. A third of --memory leaves room for a
// growing buffer's copy, and for the fit.
func (j *fitJob) loadLimit() int64 {
	limit := int64(defaultLoadLimit)
	switch {
	case j.memory > 0:
		limit = min(j.memory/3, math.MaxInt/2)
	case !j.streams:
		limit = math.MaxInt / 2
	}
	return limit / j.bytesPerValue()
}

// optionsBeside returns the options for a fit that runs while the job itself
// holds a number of values.
func (j *fitJob) optionsBeside(values int) []quant.Option {
	return j.optionsWithin(int64(values) * j.bytesPerValue())
}

// optionsWithin limits the fit to what is left of --memory after the held bytes.
func (j *fitJob) optionsWithin(held int64) []quant.Option {
	if j.memory == 0 {
		return slices.Clip(j.options)
	}
	left := max(j.memory-held, 1)
	return append(slices.Clip(j.options), quant.WithMemoryLimit(left))
}

func (j *fitJob) startPass(label string) *progress {
	if length, known := j.data.length(); known {
		return j.console.startProgress(label, length)
	}
	return j.console.startProgress(label, 0)
}

// explain names the data in an error of the whole fit.
func (j *fitJob) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, quant.ErrMemoryLimit) && j.memory > 0:
		return fmt.Errorf("%s: %w; raise --memory from %s", j.data, err, formatBytes(j.memory))
	}
	return fmt.Errorf("%s: %w", j.data, err)
}

// release returns the memory of the last step to the system, if there is a limit. The next
// step may take all of that at once, before a collection would come.
func (j *fitJob) release() {
	if j.memory > 0 {
		debug.FreeOSMemory()
	}
}

// collectWithin has garbage collected before it takes the program past a limit, until restore is called.
func collectWithin(limit int64) (restore func()) {
	// The program's code is resident too. With a heap limit below as much, Go would collect without pause.
	const program = 16 << 20
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(max(limit-program, program), before))
	return func() { debug.SetMemoryLimit(before) }
}

package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/quant"
)

const (
	// defaultLoadLimit is the most data that is loaded; more is streamed.
	defaultLoadLimit = 128 << 20
	// chunkLength is the number of values read at a time.
	chunkLength = 1 << 20
)

// errTooBigToLoad sends a fit from memory to the stream, if it can go there.
var errTooBigToLoad = lackOfMemory{errors.New("does not fit in memory")}

// lackOfMemory is quant.ErrMemoryLimit in other words.
type lackOfMemory struct{ error }

func (lackOfMemory) Is(target error) bool { return target == quant.ErrMemoryLimit }

// fitJob fits a dataset, in memory if it is small and otherwise in passes.
type fitJob struct {
	FitSettings
	each    Each
	data    *dataset
	place   string // what messages call the values, if they are only some of the data
	memory  int64  // 0 for no limit
	streams bool   // whether the job can
	widens  bool   // whether values are held as float64, whatever their type
}

func newFitJob(ctx context.Context, files []*File, s FitSettings) (*fitJob, error) {
	if err := s.validate(len(files)); err != nil {
		return nil, err
	}
	data, err := newDataset(ctx, files, &s)
	if err != nil {
		return nil, err
	}
	streams := s.Quantizer.Method == quant.Pruned
	return &fitJob{FitSettings: s, data: data, memory: max(s.Quantizer.MemoryLimit, 0), streams: streams}, nil
}

func (j *fitJob) warn(note error) {
	if j.Warn != nil {
		j.Warn(note)
	}
}

func (j *fitJob) newResult() *FitResult {
	return &FitResult{
		Source: j.data.String(), Stored: j.data.storedTypes(), Type: j.data.valueType().String(),
		Weighted: j.data.weighted(), Levels: j.levels(),
	}
}

// fitArrays fits means at one k, on the values in their own type.
func (j *fitJob) fitArrays(ctx context.Context) (*FitResult, error) {
	fit := map[dtype.Type]func(context.Context, *fitJob, *FitResult) error{
		dtype.Float16:  fitAs[quant.Float16],
		dtype.BFloat16: fitAs[quant.BFloat16],
		dtype.Float32:  fitAs[float32],
		dtype.Float64:  fitAs[float64],
	}
	result, start := j.newResult(), time.Now()
	err := fit[j.data.valueType()](ctx, j, result)
	result.Elapsed = time.Since(start)
	return result, err
}

func fitAs[T quant.Value](ctx context.Context, j *fitJob, result *FitResult) error {
	err := fitLoaded[T](ctx, j, result)
	if !errors.Is(err, quant.ErrMemoryLimit) {
		return err
	}
	if !j.streams {
		return remedy.UseStreamingMethod.Mark(fmt.Errorf("%s: %w", j.data, errTooBigToLoad))
	}
	wasLoaded := result.Passes > 0
	result.Passes, result.Loading = 0, 0
	debug.FreeOSMemory() // of whatever was loaded
	if !wasLoaded && j.data.canJump() {
		err = fitInPlace[T](ctx, j, result)
		if !errors.Is(err, quant.ErrMemoryLimit) && !errors.Is(err, quant.ErrTooLarge) {
			return err
		}
		debug.FreeOSMemory()
	}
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

// loadLimit is the most values to load. A third of the memory limit leaves room for a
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

// options returns those of a fit that runs while the job itself holds some bytes.
func (j *fitJob) options(ctx context.Context, held int64, more ...quant.Option) []quant.Option {
	s := j.Quantizer
	s.SkipNonFinite = s.SkipNonFinite || len(j.Missing) > 0 // the readers then refuse what is not missing
	if j.memory > 0 {
		s.MemoryLimit = max(j.memory-held, 1)
	}
	return append(append(s.Options(), quant.WithContext(ctx)), more...)
}

func (j *fitJob) startPass(name string) *stage {
	length, known := j.data.length()
	if !known {
		length = 0
	}
	return startStage(j.Progress, name, length)
}

// explain names the data in an error of the whole fit.
func (j *fitJob) explain(err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s: %w", cmp.Or(j.place, j.data.String()), err)
	if errors.Is(err, quant.ErrMemoryLimit) && j.memory > 0 {
		return j.raiseMemory(err)
	}
	return err
}

func (j *fitJob) raiseMemory(err error) error {
	return remedy.RaiseMemory.With(strconv.FormatInt(j.memory, 10), err)
}

// release returns the memory of the last step to the system, if there is a limit. The next
// step may take all of that at once, before a collection would come.
func (j *fitJob) release() {
	const slightShare = 64 // a heap this far below the limit is not worth a collection's millisecond
	if j.memory == 0 {
		return
	}
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	if heap.HeapSys-heap.HeapReleased > uint64(j.memory)/slightShare {
		debug.FreeOSMemory()
	}
}

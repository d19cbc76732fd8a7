package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/condense-go/condense/quant"
)

func fitLoaded[T quant.Value](ctx context.Context, j *fitJob, result *FitResult) error {
	start := time.Now()
	data, counts, err := loadDataset[T](ctx, j)
	if err != nil {
		return err
	}
	result.Count = int64(len(data.x))
	result.Passes, result.Loading = 1, time.Since(start)
	j.release()
	startStage(j.Progress, "fitting", 0)
	book, err := quant.Fit(data.x, j.levels(), j.options(ctx, int64(cap(data.x))*j.bytesPerValue(), data.weights())...)
	if err != nil {
		return j.locateIn(counts, j.explain(err))
	}
	result.Classes.Codebook = *book
	return nil
}

// locateIn rewrites an error about one of the loaded values, given how many each
// part has, to name its place in its file.
func (j *fitJob) locateIn(counts []int64, err error) error {
	if bad, ok := errors.AsType[*quant.InputError](err); ok {
		index := bad.Index
		for i, part := range j.data.parts {
			if index < counts[i] {
				return locate(bad.Err, index, part.values, part.weights)
			}
			index -= counts[i]
		}
	}
	return err
}

// loadDataset reads all the data, and counts the values of each part.
func loadDataset[T quant.Value](ctx context.Context, j *fitJob) (data fitBuffer[T], counts []int64, err error) {
	limit := j.loadLimit()
	length, known := j.data.length()
	if length > limit {
		return data, nil, errTooBigToLoad
	}
	reading := j.startPass("reading")
	if !known {
		length = min(length+4096, limit) // a first guess for text
	}
	// One spare place lets a reader say that it has ended.
	data, filled := newFitBuffer[T](length+1, j.data.weighted()), 0
	for _, part := range j.data.parts {
		r, err := part.open(ctx, false)
		for err == nil {
			if filled == len(data.x) {
				if int64(filled) > limit {
					return data, nil, errTooBigToLoad
				}
				grown := newFitBuffer[T](min(2*int64(filled), limit+1), j.data.weighted())
				copy(grown.x, data.x)
				copy(grown.w, data.w)
				data = grown
			}
			var n int
			n, err = data.slice(filled, min(filled+chunkLength, len(data.x))).fill(r)
			filled += n
			reading.add(int64(n))
			err = cmp.Or(ctx.Err(), err)
		}
		if err != io.EOF {
			return data, nil, err
		}
		counts = append(counts, r.count)
	}
	return data.slice(0, filled), counts, nil
}

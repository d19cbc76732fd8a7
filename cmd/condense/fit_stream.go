package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/condense-go/condense/quant"
)

// fitStreamed passes the data through a sketch until its answer is exact.
func fitStreamed[T quant.Value](ctx context.Context, j *fitJob, result *fitResult) error {
	length := int64(chunkLength)
	if j.memory > 0 {
		length = max(min(length, j.memory/16/j.bytesPerValue()), 1)
	}
	buffers := [2]fitBuffer[T]{newFitBuffer[T](length, j.data.weighted()), newFitBuffer[T](length, j.data.weighted())}
	sketch, err := quant.NewSketch(j.k, j.optionsBeside(2*int(length))...)
	if err != nil {
		return j.explain(err)
	}
	for result.passes = 1; ; result.passes++ {
		if result.values, err = streamPass(ctx, j, sketch, buffers, result.passes); err != nil {
			return err
		}
		stop := j.console.spin("fitting")
		estimate, err := sketch.EndPass()
		stop()
		if err != nil || estimate.Exact {
			result.book = estimate.Codebook
			return j.explain(err)
		}
	}
}

// streamPass adds all the data to the sketch, and counts it.
func streamPass[T quant.Value](ctx context.Context, j *fitJob, sketch *quant.Sketch, buffers [2]fitBuffer[T], pass int) (count int64, err error) {
	bar := j.startPass(fmt.Sprintf("pass %d", pass))
	defer bar.done()
	for _, part := range j.data.parts {
		r, err := part.open(true)
		if err != nil {
			return 0, err
		}
		if err := streamPart(ctx, j, sketch, buffers, r, bar); err != nil {
			return 0, err
		}
		count += r.count
	}
	return count, nil
}

// streamPart adds one buffer to the sketch while, given a second thread, it
// fills the other.
func streamPart[T quant.Value](ctx context.Context, j *fitJob, sketch *quant.Sketch, buffers [2]fitBuffer[T], r *partReader, bar *progress) error {
	n, readErr := buffers[0].fill(r)
	for ; readErr == nil; buffers[0], buffers[1] = buffers[1], buffers[0] {
		chunk, start := buffers[0].slice(0, n), r.count-int64(n)
		var reading sync.WaitGroup
		readNext := func() { n, readErr = buffers[1].fill(r) }
		if j.threads > 1 {
			reading.Go(readNext)
		} else {
			readNext()
		}
		err := quant.Add(sketch, chunk.x, chunk.weights())
		reading.Wait()

		if bad, ok := errors.AsType[*quant.InputError](err); ok {
			return locate(bad.Err, start+bad.Index, r.valueReader, r.weightReader)
		}
		if err := cmp.Or(j.explain(err), ctx.Err()); err != nil {
			return err
		}
		bar.add(int64(len(chunk.x)))
	}
	if readErr == io.EOF {
		return nil
	}
	return readErr
}

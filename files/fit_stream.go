package files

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
func fitStreamed[T quant.Value](ctx context.Context, j *fitJob, result *FitResult) (err error) {
	length := int64(chunkLength)
	if j.memory > 0 {
		length = max(min(length, j.memory/16/j.bytesPerValue()), 1) // the two buffers take an eighth
	}
	s := &stream[T]{fitJob: j}
	for i := range s.buffers {
		s.buffers[i] = newFitBuffer[T](length, j.data.weighted())
	}
	s.sketch, err = quant.NewSketch(j.levels(), j.options(ctx, 2*length*j.bytesPerValue())...)
	if err != nil {
		return j.explain(err)
	}
	for {
		result.Passes++
		result.Count, err = s.addAll(ctx, j.startPass(fmt.Sprintf("pass %d", result.Passes)))
		if err != nil {
			return err
		}
		startStage(j.Progress, "fitting", 0)
		estimate, err := s.sketch.EndPass()
		if err != nil {
			return j.explain(err)
		}
		if estimate.Exact {
			result.Classes.Codebook = *estimate.Codebook
			return nil
		}
	}
}

// stream is a fit by way of a sketch.
type stream[T quant.Value] struct {
	*fitJob
	sketch  *quant.Sketch
	buffers [2]fitBuffer[T]
}

// addAll adds all the data to the sketch, and counts it.
func (s *stream[T]) addAll(ctx context.Context, pass *stage) (count int64, err error) {
	for _, part := range s.data.parts {
		r, err := part.open(ctx, true)
		if err != nil {
			return 0, err
		}
		if err := s.addPart(ctx, r, pass); err != nil {
			return 0, err
		}
		count += r.count
	}
	return count, nil
}

// addPart adds one buffer to the sketch while, given a second thread, it fills the other.
func (s *stream[T]) addPart(ctx context.Context, r *partReader, pass *stage) error {
	buffers := s.buffers
	n, readErr := buffers[0].fill(r)
	for ; readErr == nil; buffers[0], buffers[1] = buffers[1], buffers[0] {
		chunk, start := buffers[0].slice(0, n), r.count-int64(n)
		var reading sync.WaitGroup
		readNext := func() { n, readErr = buffers[1].fill(r) }
		if threadCount(s.Quantizer.Threads) > 1 {
			reading.Go(readNext)
		} else {
			readNext()
		}
		err := quant.Add(s.sketch, chunk.x, chunk.weights())
		reading.Wait()

		if bad, ok := errors.AsType[*quant.InputError](err); ok {
			return locate(bad.Err, start+bad.Index, r.valueReader, r.weightReader)
		}
		if err := cmp.Or(s.explain(err), ctx.Err()); err != nil {
			return err
		}
		pass.add(int64(len(chunk.x)))
	}
	if readErr == io.EOF {
		return nil
	}
	return readErr
}

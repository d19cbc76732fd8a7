package files

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// collectAbove is the size of tensor after which garbage is collected at once,
// so that the next one reuses its memory.
const collectAbove = 1 << 22

// workSize is the number of weights that work on a tensor holds in memory.
func workSize(t *packTensor) int64 {
	if t.reason != "" {
		return 0
	}
	return t.array.Len()
}

// eachInOrder calls work for several tensors at once, and use for each result in
// order. A tensor gets threads in proportion to its size, all for the largest,
// so the tensors in memory together are no larger than that one.
func eachInOrder[R any](ctx context.Context, tensors []*packTensor, threads int,
	work func(ctx context.Context, t *packTensor, threads int) (R, error), use func(*packTensor, R) error,
) error {
	largest := int64(collectAbove / 16) // smaller tensors gain nothing from all the threads
	for _, t := range tensors {
		largest = max(largest, workSize(t))
	}
	threads = min(threads, 4*runtime.NumCPU())
	busy := semaphore.NewWeighted(int64(threads))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(2 * threads) // bounds the results that wait for their turn

	turn := make(chan struct{})
	close(turn)
	for _, t := range tensors {
		size := workSize(t)
		share := max(1, (size*int64(threads)+largest-1)/largest)
		isCalibrated := size > 0 && t.statistics != nil
		if isCalibrated { // its moments can be far larger than it is, so it runs alone
			share = int64(threads)
		}
		if busy.Acquire(running, share) != nil {
			break
		}
		mine, next := turn, make(chan struct{})
		turn = next
		group.Go(func() error {
			result, err := work(running, t, int(share))
			if size >= collectAbove || isCalibrated {
				runtime.GC()
			}
			busy.Release(share)
			select {
			case <-mine: // an error waits too, so that the first in order is reported
			case <-running.Done():
				return running.Err()
			}
			if err == nil {
				err = use(t, result)
			}
			if err == nil {
				close(next)
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

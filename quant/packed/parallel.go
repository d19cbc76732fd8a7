package packed

import (
	"sync"
	"sync/atomic"
)

// inParallel runs jobs 0 to count-1, until the context ends. Each thread calls
// newWorker once, so that a worker can own its buffers.
func (s *settings) inParallel(count int, newWorker func() func(job int)) error {
	var next atomic.Int64
	work := func() {
		do := newWorker()
		for s.ctx.Err() == nil {
			job := next.Add(1) - 1
			if job >= int64(count) {
				return
			}
			do(int(job))
		}
	}
	var others sync.WaitGroup
	for range min(s.threads, count) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return s.ctx.Err()
}

// ceilDiv returns how many parts of a size it takes to hold n, which is not negative.
func ceilDiv(n, size int) int { return n/size + min(n%size, 1) }

package crf

import (
	"sync"
	"sync/atomic"
)

// inParallel calls do for each of 0 to jobs−1, on up to threads goroutines.
func inParallel(threads, jobs int, do func(job int)) {
	var next atomic.Int64
	work := func() {
		for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
			do(job)
		}
	}
	var others sync.WaitGroup
	for range min(threads, jobs) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// spanSize is the length of the spans of a vector that threads share out.
const spanSize = 1 << 13

// sumSpans cuts 0 to n into spans and adds up what do returns for each. The
// spans and the order of the sum do not depend on the number of threads.
func sumSpans(threads, n int, do func(from, to int) float64) (sum float64) {
	parts := make([]float64, (n+spanSize-1)/spanSize)
	inParallel(threads, len(parts), func(span int) { parts[span] = do(span*spanSize, min(n, (span+1)*spanSize)) })
	for _, part := range parts {
		sum += part
	}
	return sum
}

// eachSpan is sumSpans without a result.
func eachSpan(threads, n int, do func(from, to int)) {
	sumSpans(threads, n, func(from, to int) float64 { do(from, to); return 0 })
}

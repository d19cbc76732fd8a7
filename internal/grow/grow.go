// Package grow resizes the buffers of a workspace.
package grow

import "sync/atomic"

// A new buffer has room for an eighth more and a few, up to maxSpare elements. Lengths that
// vary a little then share one allocation, and a huge buffer wastes next to nothing.
const maxSpare = 1 << 16

// To gives *buf the length n and returns it. It keeps the memory where that is
// large enough, and promises nothing about the contents.
func To[T any](buf *[]T, n int) []T {
	if cap(*buf) < n {
		*buf = allocate[T](n + min(n/8+8, maxSpare))
	}
	*buf = (*buf)[:n]
	return *buf
}

var allocations atomic.Uint32

// allocate starts each long buffer at another place in a page. Go aligns them all to one, and an Intel processor
// holds a load back behind a store to the same place in any page, as in a loop from one buffer to another.
func allocate[T any](n int) []T {
	const long, places, stride, step = 1 << 12, 32, 16, 13 // in elements; the step is coprime to the places
	if n < long {
		return make([]T, n)
	}
	skip := int(allocations.Add(step) % places * stride)
	return make([]T, skip+n)[skip:]
}

// Zeroed is [To] with the contents cleared.
func Zeroed[T any](buf *[]T, n int) []T {
	if cap(*buf) >= n {
		clear((*buf)[:n])
	}
	return To(buf, n)
}

// Empty empties *buf and leaves room to append n elements.
func Empty[T any](buf *[]T, n int) { *buf = To(buf, n)[:0] }

// Keeping is [To] with the contents kept. It doubles, so growing by steps is amortised O(1) an element.
func Keeping[T any](buf *[]T, n int) []T {
	if cap(*buf) < n {
		*buf = append(make([]T, 0, 2*n), *buf...)
	}
	*buf = (*buf)[:n]
	return *buf
}

// Package grow resizes the buffers of a workspace.
package grow

// A new buffer has room for an eighth more and a few, up to maxSpare elements. Lengths that
// vary a little then share one allocation, and a huge buffer wastes next to nothing.
const maxSpare = 1 << 16

// To gives *buf the length n and returns it. It keeps the memory where that is
// large enough, and promises nothing about the contents.
func To[T any](buf *[]T, n int) []T {
	if cap(*buf) < n {
		*buf = make([]T, n, n+min(n/8+8, maxSpare))
	}
	*buf = (*buf)[:n]
	return *buf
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

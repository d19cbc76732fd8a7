// Package guarded gives tests slices that touch an unreadable page, so that
// reading or writing past an end faults at once.
package guarded

import (
	"testing"
	"unsafe"
)

// Side is the end of a slice that touches the guard.
type Side int

// The two sides.
const (
	Start Side = iota
	End
)

// Copy returns a copy of src against a guard page, freed when the test ends.
// T must hold no pointers. Where pages cannot be protected it is a plain copy.
func Copy[T any](t testing.TB, side Side, src []T) []T {
	t.Helper()
	if src == nil {
		return nil
	}
	size := len(src) * int(unsafe.Sizeof(*new(T)))
	room := between(t, size)
	if side == End {
		room = room[len(room)-max(size, 8):]
		if size > 0 {
			room = room[len(room)-size:]
		}
	}
	dst := unsafe.Slice((*T)(unsafe.Pointer(&room[0])), len(src))
	copy(dst, src)
	return dst
}

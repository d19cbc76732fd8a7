//go:build unix

package guarded

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// between maps more than size bytes between two unreadable pages.
func between(t testing.TB, size int) []byte {
	page := os.Getpagesize()
	inner := (size/page + 1) * page
	all, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(all)) })
	room := all[page : page+inner]
	require.NoError(t, unix.Mprotect(room, unix.PROT_READ|unix.PROT_WRITE))
	return room
}

// Forbidden returns n values that cannot be read or written.
func Forbidden[T any](t testing.TB, n int) []T {
	room := between(t, n*int(unsafe.Sizeof(*new(T))))
	require.NoError(t, unix.Mprotect(room, unix.PROT_NONE))
	return unsafe.Slice((*T)(unsafe.Pointer(&room[0])), n)
}

//go:build unix

package guarded

import (
	"os"
	"testing"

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

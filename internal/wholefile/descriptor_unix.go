//go:build unix

package wholefile

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// descriptorFolder matches the folders that list a process's descriptors, and gives its number.
var descriptorFolder = regexp.MustCompile(`^/dev/fd$|^/proc/(\d+)(?:/task/\d+)?/fd$`)

// findDescriptor reports whether a name in a folder without links is that of a descriptor.
func (t *Target) findDescriptor(dir, name string) (bool, error) {
	descriptor, err := strconv.Atoi(name)
	if err != nil {
		return false, nil
	}
	if !filepath.IsAbs(dir) {
		working, _ := unix.Getwd() // without links, unlike os.Getwd; if it fails, nothing matches
		dir = filepath.Join(working, dir)
	}
	match := descriptorFolder.FindStringSubmatch(dir)
	if match == nil {
		return false, nil
	}
	t.stream = true
	self, _ := os.Readlink("/proc/self") // there is none where /dev/fd is a folder of its own
	isOurs := match[1] == "" || match[1] == self
	if t.info == nil || isOurs && !isWritable(descriptor) {
		return true, errors.New("is not a descriptor that is open for writing")
	}
	if isOurs {
		t.descriptor = descriptor
	}
	return true, nil
}

// isWritable leaves out the descriptors of Go's own poller, which have no type of file.
func isWritable(descriptor int) bool {
	var stat unix.Stat_t
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFL, 0)
	return err == nil && flags&unix.O_ACCMODE != unix.O_RDONLY &&
		unix.Fstat(descriptor, &stat) == nil && stat.Mode&unix.S_IFMT != 0
}

// duplicate returns a file that shares the descriptor's offset, and can be closed.
func duplicate(descriptor int, name string) (*os.File, error) {
	copied, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), name), nil
}

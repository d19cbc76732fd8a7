package worker

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// A part is its length, in the first 8 of alignment bytes, and then its data, padded to a multiple of them.
const alignment = 64

func padded(size int) int { return (size + alignment - 1) / alignment * alignment }

// memory is the mapped file. Either side may grow it, and neither shrinks it.
type memory struct {
	file *os.File
	data mmap.MMap
	// outgrown are earlier mappings, to which the parts of this call may still refer.
	outgrown []mmap.MMap
	// start and end bound the reply so far.
	start, end int
}

// receive returns the parts of a request that ends at end, and starts its reply. Earlier parts become invalid.
func (m *memory) receive(end uint64) ([][]byte, error) {
	for _, old := range m.outgrown {
		if err := old.Unmap(); err != nil {
			return nil, err
		}
	}
	m.outgrown = nil
	if end > uint64(len(m.data)) {
		if err := m.remap(); err != nil {
			return nil, err
		}
	}
	if end > uint64(len(m.data)) {
		return nil, errors.New("it ends beyond the shared memory")
	}
	m.start, m.end = int(end), int(end)
	return split(m.data[:end])
}

func split(list []byte) (parts [][]byte, err error) {
	if len(list) == 0 || len(list)%alignment != 0 {
		return nil, errors.New("it is no list of parts")
	}
	for len(list) > 0 {
		size := binary.LittleEndian.Uint64(list)
		list = list[alignment:]
		if size > uint64(len(list)) {
			return nil, errors.New("a part is cut short")
		}
		parts = append(parts, list[:size:size])
		list = list[padded(int(size)):]
	}
	return parts, nil
}

func (m *memory) remap() error {
	data, err := mmap.Map(m.file, mmap.RDWR, 0)
	if err != nil {
		return &os.PathError{Op: "map", Path: m.file.Name(), Err: err}
	}
	if m.data != nil {
		m.outgrown = append(m.outgrown, m.data)
	}
	m.data = data
	return nil
}

// reserve maps at least size bytes. It writes the new ones, since a full disk is then an error,
// where a hole in a mapped file would be a crash.
func (m *memory) reserve(size int) error {
	if size <= len(m.data) {
		return nil
	}
	info, err := m.file.Stat()
	if err != nil {
		return err
	}
	zeros := make([]byte, 1<<20)
	for at := info.Size(); at < int64(size); at += int64(len(zeros)) {
		if _, err := m.file.WriteAt(zeros, at); err != nil {
			return err
		}
	}
	return m.remap()
}

// add appends a part to the reply, and returns it to be filled.
func (m *memory) add(size int64) ([]byte, error) {
	if size > int64(math.MaxInt-m.end)-2*alignment {
		return nil, fmt.Errorf("a result of %d bytes is too large for this machine", size)
	}
	at := m.end + alignment
	if err := m.reserve(at + padded(int(size))); err != nil {
		return nil, err
	}
	binary.LittleEndian.PutUint64(m.data[m.end:], uint64(size))
	m.end = at + padded(int(size))
	return m.data[at:][:size], nil
}

// addWritten appends a part whose size is not known beforehand, and returns it.
func (m *memory) addWritten(fill func(io.Writer) error) ([]byte, error) {
	w := io.NewOffsetWriter(m.file, int64(m.end+alignment))
	if err := fill(w); err != nil {
		return nil, err
	}
	size, err := w.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	return m.add(size)
}

// put appends a copy of part to the reply.
func (m *memory) put(part []byte) error {
	place, err := m.add(int64(len(part)))
	copy(place, part)
	return err
}

// number is a type of an array's elements. Both sides have the machine's byte order.
type number interface {
	~uint8 | ~uint16 | ~int64 | ~float32 | ~float64
}

// view returns the whole elements in a part, without a copy.
func view[T number](part []byte) []T {
	size := int(unsafe.Sizeof(T(0)))
	if len(part) < size {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&part[0])), len(part)/size)
}

// addArray appends an array to the reply, and returns it to be filled.
func addArray[T number](m *memory, length int) ([]T, error) {
	part, err := m.add(int64(length) * int64(unsafe.Sizeof(T(0))))
	return view[T](part), err
}

package column

import (
	"hash/crc32"
	"unsafe"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/job"
)

// Window values are read from a source at a time, and stay in the second-level cache.
const Window = 1 << 15

// Source stands for values that are not in memory, and that each pass reads again.
type Source struct {
	length int
	read   func(into *Column, lo int) error
	// checksums has an entry for each window, which is 0 until that is first read.
	checksums []uint64
}

// NewSource returns a source of so many values. Its function fills the slices of a column with
// the values and weights from lo on.
func NewSource(length int, read func(into *Column, lo int) error) *Source {
	return &Source{length, read, make([]uint64, length/Window+1)}
}

// Reader takes one goroutine through a column, whether that is in memory or has a source.
type Reader struct{ held Column }

// Batch returns the values from lo up to hi, in memory. A pass takes each window once, from its
// start on, in batches that do not cross its end. A batch lasts until the next.
func (r *Reader) Batch(c *Column, lo, hi int) (Column, error) {
	if c.Source == nil {
		return c.Slice(lo, hi), nil
	}
	first := lo - lo%Window
	if lo == first {
		if err := r.read(c, lo, min(Window, c.Len()-lo)); err != nil {
			return Column{}, err
		}
		was, is := &c.Source.checksums[lo/Window], r.held.checksum()
		if *was != 0 && *was != is {
			return Column{}, job.ErrChanged
		}
		*was = is
	}
	return r.held.Slice(lo-first, hi-first), nil
}

// At returns value i and its weight, outside a pass.
func (r *Reader) At(c *Column, i int) (v, w float64, err error) {
	if c.Source == nil {
		return c.Value(i), c.Weight(i), nil
	}
	err = r.read(c, i, 1)
	return r.held.Value(0), r.held.Weight(0), err
}

func (r *Reader) read(c *Column, lo, size int) error {
	held := &r.held
	held.Kind, held.Weighted = c.Kind, c.Weighted
	switch c.Kind {
	case Float64:
		grow.To(&held.F64, size)
	case Float32:
		grow.To(&held.F32, size)
	default:
		grow.To(&held.Bits, size)
	}
	if c.Weighted {
		grow.To(&held.W64, size)
	}
	return c.Source.read(held, lo)
}

// checksum is a CRC-32, with a bit above it so that it is never 0.
func (c *Column) checksum() uint64 {
	sum := uint32(0)
	for _, part := range [...][]byte{bytesOf(c.F64), bytesOf(c.F32), bytesOf(c.Bits), bytesOf(c.W64)} {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return 1<<32 | uint64(sum)
}

func bytesOf[T any](x []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), uintptr(len(x))*unsafe.Sizeof(element))
}

package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/numbers"
)

// chunkSize keeps bytes in the cache between reading and decoding them.
const chunkSize = 128 << 10

// Reader is one pass over an Array; it needs no closing. Each Read method fills
// dst unless the values end first, and returns 0 and io.EOF once they have.
// Text must be read until io.EOF, since some ambiguities show only at its end.
type Reader struct {
	array *Array
	// These are nil for binary formats, which set the fields below.
	text   *numbers.Reader
	reopen func() *numbers.Reader

	data         io.Reader
	chunk        []byte
	next, length int64
	columnMajor  bool
	err          error
}

// ReadFloat64 reads values of any type.
func (r *Reader) ReadFloat64(dst []float64) (int, error) {
	if r.text == nil {
		return read(r, dst, masked(r, r.array.Type.DecodeFloat64))
	}
	n, err := r.text.Read(dst)
	if err != nil && err != io.EOF {
		err = r.array.wrap(err)
	}
	return n, err
}

// ReadFloat32 reads values whose type satisfies FitsFloat32.
func (r *Reader) ReadFloat32(dst []float32) (int, error) {
	typ := r.array.Type
	if !typ.FitsFloat32() {
		return 0, r.array.wrap(fmt.Errorf("float32 cannot hold every %s value", typ))
	}
	return read(r, dst, masked(r, func(dst []float32, src []byte) (int, error) {
		typ.DecodeFloat32(dst, src)
		return len(dst), nil
	}))
}

// ReadBits16 reads the bits of float16 or bfloat16 values.
func (r *Reader) ReadBits16(dst []uint16) (int, error) {
	if typ := r.array.Type; typ != dtype.Float16 && typ != dtype.BFloat16 {
		return 0, r.array.wrap(fmt.Errorf("%s is not a 16-bit float type", typ))
	}
	return read(r, dst, func(dst []uint16, src []byte) (int, error) {
		dtype.DecodeBits16(dst, src)
		return len(dst), nil
	})
}

// Jump makes index the next value to be read.
func (r *Reader) Jump(index int64) {
	size := int64(r.array.Type.Size())
	r.data = io.NewSectionReader(r.array.Data, index*size, (r.length-index)*size)
	r.next, r.err = index, nil
}

// Locate is Array.Locate for an index in the order of this pass, which after
// OpenStored need not be row-major.
func (r *Reader) Locate(index int64) string {
	if r.text != nil {
		return r.array.locateIn(r.reopen(), index)
	}
	if r.columnMajor {
		index = rowMajorIndex(r.array.Shape, index)
	}
	return r.array.Locate(index)
}

func read[E any](r *Reader, dst []E, decode func([]E, []byte) (int, error)) (int, error) {
	size, filled := r.array.Type.Size(), 0
	for r.err == nil && filled < len(dst) && r.next < r.length {
		count := int(min(int64(len(dst)-filled), r.length-r.next, int64(chunkSize/size)))
		if err := r.readChunk(count * size); err != nil {
			r.err = r.array.wrap(dataError(err))
			break
		}
		n, err := decode(dst[filled:filled+count], r.chunk)
		filled += n
		r.next += int64(n)
		if err != nil {
			r.err = fmt.Errorf("%s: %w", r.Locate(r.next), err)
		}
	}
	if r.err == nil && r.next == r.length {
		r.err = io.EOF
		if err := drain(r.data); err != nil {
			r.err = r.array.wrap(dataError(err))
		}
	}
	if filled > 0 && r.err == io.EOF {
		return filled, nil
	}
	return filled, r.err
}

// readChunk sets r.chunk to the next size bytes, in little-endian order.
func (r *Reader) readChunk(size int) error {
	if cap(r.chunk) < size {
		r.chunk = make([]byte, size)
	}
	r.chunk = r.chunk[:size]
	if _, err := io.ReadFull(r.data, r.chunk); err != nil {
		return err
	}
	if r.array.BigEndian {
		r.array.Type.SwapBytes(r.chunk)
	}
	return nil
}

// drain reads past the last value, which is when an archive checks its checksum.
func drain(data io.Reader) error {
	_, err := io.Copy(io.Discard, data)
	return err
}

// dataError keeps an early end of the data from passing for io.EOF.
func dataError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("truncated: the data ends before its last value")
	}
	return fmt.Errorf("reading the data: %w", withoutPath(err))
}

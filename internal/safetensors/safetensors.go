// Package safetensors reads and writes the headers of .safetensors files, and
// reads the index of a model that is split into shards.
//
// A file is the length of its header in 8 little-endian bytes, the header in
// JSON, and the tensors' little-endian, row-major data without gaps.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/dtype"
)

const (
	lengthSize = 8
	// maxHeaderSize is the reference implementation's limit.
	maxHeaderSize = 100_000_000
)

// Header says what a file holds.
type Header struct {
	Tensors  []Tensor // in the order of their data
	Metadata map[string]string
}

// Tensor describes one tensor's data.
type Tensor struct {
	Name   string
	Type   dtype.Type
	DType  string // the type as the file spells it
	Shape  []int64
	Offset int64 // from the start of the file
	Size   int64 // in bytes
}

// ReadHeader reads the header of the file in r and checks that its tensors
// cover the rest of the size bytes exactly.
func ReadHeader(r io.ReaderAt, size int64) (Header, error) {
	if size < lengthSize {
		return Header{}, errors.New("truncated: the file ends before its safetensors header")
	}
	var length uint64
	if err := binary.Read(io.NewSectionReader(r, 0, lengthSize), binary.LittleEndian, &length); err != nil {
		return Header{}, err
	}
	if length > uint64(size-lengthSize) {
		return Header{}, fmt.Errorf("truncated: the safetensors header claims %d bytes, but the file holds %d",
			length, size)
	}
	if length > maxHeaderSize {
		return Header{}, fmt.Errorf("the safetensors header has %d bytes; the limit is %d", length, maxHeaderSize)
	}

	header, err := parseHeader(io.NewSectionReader(r, lengthSize, int64(length)))
	if err != nil {
		return Header{}, fmt.Errorf("invalid safetensors header: %w", err)
	}
	if err := place(header.Tensors, lengthSize+int64(length), size); err != nil {
		return Header{}, err
	}
	return header, nil
}

// place sorts tensors whose offsets count from dataStart, checks that they
// tile the file from there to its end, and makes the offsets absolute.
func place(tensors []Tensor, dataStart, fileSize int64) error {
	slices.SortStableFunc(tensors, func(a, b Tensor) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size))
	})
	next := dataStart
	for i := range tensors {
		t := &tensors[i]
		if t.Offset != next-dataStart {
			return fmt.Errorf("tensor %.200q starts at byte %d of the data, not %d: "+
				"tensors may not overlap or leave gaps", t.Name, t.Offset, next-dataStart)
		}
		if t.Size > fileSize-next {
			return fmt.Errorf("truncated: tensor %.200q takes %d bytes, but the file holds %d of them",
				t.Name, t.Size, fileSize-next)
		}
		t.Offset = next
		next += t.Size
	}
	if next < fileSize {
		return fmt.Errorf("%d bytes follow the last tensor", fileSize-next)
	}
	return nil
}

// Starts reports whether head is a binary length of 8 bytes and the start of a JSON
// object. The format has no magic number.
func Starts(head string) bool {
	if len(head) < lengthSize {
		return false
	}
	length, header := head[:lengthSize], strings.TrimLeft(head[lengthSize:], " \t\r\n")
	if length[4:] == "\x00\x00\x00\x00" {
		return header == "" || header[0] == '{'
	}
	absurdLength := strings.Contains(length, "\x00") || !utf8.ValidString(length)
	return absurdLength && (strings.HasPrefix(header, `{"`) || strings.HasPrefix(header, "{}"))
}

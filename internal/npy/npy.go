// Package npy reads and writes numpy's .npy files, versions 1.0 to 3.0, and the .npz
// archives made of them.
package npy

import (
	"io"
	"strings"
)

// Array is a .npy file, alone or in an archive.
type Array struct {
	Header
	Name string // empty outside an archive

	// OpenData returns the array's bytes as stored. In an archive, a wrong
	// checksum is reported in place of io.EOF.
	OpenData func() (io.Reader, error)
	// OpenFile returns the header too.
	OpenFile func() (io.Reader, error)
	// Data is the same bytes where they lie, unchecked. It is nil if they are compressed.
	Data *io.SectionReader
}

// Open reads the header of the .npy file in r and checks it against size.
func Open(r io.ReaderAt, size int64) (Array, error) {
	header, err := readHeader(io.NewSectionReader(r, 0, size), size)
	if err != nil {
		return Array{}, err
	}
	whole := func() (io.Reader, error) { return io.NewSectionReader(r, 0, size), nil }
	data := io.NewSectionReader(r, header.dataOffset, size-header.dataOffset)
	return Array{Header: header, OpenFile: whole, Data: data, OpenData: func() (io.Reader, error) {
		return io.NewSectionReader(data, 0, data.Size()), nil
	}}, nil
}

// Starts reports whether head is the start of a .npy file, even of one that is cut short in its magic.
func Starts(head string) bool {
	return head != "" && strings.HasPrefix(Magic, head[:min(len(head), len(Magic))])
}

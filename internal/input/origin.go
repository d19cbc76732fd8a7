package input

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/safetensors"
)

// Manifest describes the file and its arrays, in the order of Arrays, well
// enough to write them again.
func (f *File) Manifest() *packfile.Manifest {
	m := f.origin
	m.Format = f.format.Name
	m.Tensors = make([]packfile.Tensor, len(f.arrays))
	for i, a := range f.arrays {
		t := packfile.Tensor{Name: a.Name, Form: packfile.Plain, DType: a.Spelling, Shape: a.Shape, Part: a.part}
		switch {
		case a.OpenNPY == nil:
		case a.Type.Size() == 0:
			t.Form = packfile.Member
		default:
			t.DType, t.BigEndian = safetensors.Spell(a.Type), a.BigEndian
		}
		m.Tensors[i] = t
	}
	return &m
}

// IsPacked reports whether the file, or one of its shards, is a packed file.
func (f *File) IsPacked() bool {
	for _, part := range f.origin.Parts {
		if packfile.IsPacked(part.Metadata) {
			return true
		}
	}
	return false
}

// Packed opens the file as a packed one.
func (f *File) Packed() (*packfile.File, error) {
	container, err := (*packfile.File)(nil), packfile.ErrNotPacked
	if f.format == format.Safetensors {
		container, err = packfile.Open(f.sources[0], f.sources[0].Size())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return container, nil
}

// Size returns the bytes in the file and its shards.
func (f *File) Size() int64 {
	var size int64
	for _, src := range f.sources {
		size += src.Size()
	}
	return size
}

// Infos describes the file and its shards, where they are files of the operating system.
func (f *File) Infos() (infos []fs.FileInfo) {
	for _, src := range f.sources {
		if src.info != nil {
			infos = append(infos, src.info)
		}
	}
	return infos
}

// OpenBytes returns the array's bytes, little-endian and row-major, whatever its
// type. For a numpy type that cannot be decoded it returns the whole .npy file.
func (a *Array) OpenBytes() (io.Reader, error) {
	if a.Type.Size() > 0 {
		r, err := a.Open()
		return &byteReader{r: r}, err
	}
	open := a.OpenData
	if a.OpenNPY != nil {
		open = a.OpenNPY
	}
	data, err := open()
	if err != nil {
		return nil, a.wrap(dataError(err))
	}
	return data, nil
}

// byteReader serves a Reader's chunks undecoded.
type byteReader struct {
	r    *Reader
	rest []byte
}

func (b *byteReader) Read(p []byte) (int, error) {
	if len(b.rest) == 0 {
		size := b.r.array.Type.Size()
		decodeNothing := func(dst []struct{}, _ []byte) (int, error) { return len(dst), nil }
		n, err := read(b.r, make([]struct{}, chunkSize/size), decodeNothing)
		if err != nil {
			return 0, err
		}
		b.rest = b.r.chunk[:n*size]
	}
	n := copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}

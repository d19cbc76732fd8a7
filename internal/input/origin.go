package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/safetensors"
)

// Manifest describes the file and its arrays, in the order of Arrays, well
// enough to write them again. Its Format is empty for text.
func (f *File) Manifest() *packfile.Manifest {
	m := f.origin
	m.Tensors = make([]packfile.Tensor, len(f.arrays))
	for i, a := range f.arrays {
		t := packfile.Tensor{Name: a.Name, Form: packfile.Plain, DType: a.spelling, Shape: a.Shape, Part: a.part}
		switch {
		case a.openMember == nil:
		case a.Type.Size() == 0:
			t.Form = packfile.Member
		default:
			t.DType, t.BigEndian = safetensors.Spell(a.Type), a.bigEndian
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
	if f.origin.Format == packfile.Safetensors {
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

// Paths lists the file and its shards, but for a stream.
func (f *File) Paths() (paths []string) {
	for _, src := range f.sources {
		if src.path != "" {
			paths = append(paths, src.path)
		}
	}
	return paths
}

// OpenBytes returns the array's bytes, little-endian and row-major, whatever its
// type. For a numpy type that cannot be decoded it returns the whole .npy file.
func (a *Array) OpenBytes() (io.Reader, error) {
	if a.Type.Size() > 0 {
		r, err := a.Open()
		return &byteReader{r: r}, err
	}
	open := a.openData
	if a.openMember != nil {
		open = a.openMember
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
		n, err := read(b.r, make([]struct{}, chunkSize/size), func(dst []struct{}, _ []byte) (int, error) { return len(dst), nil })
		if err != nil {
			return 0, err
		}
		b.rest = b.r.chunk[:n*size]
	}
	n := copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}

// modelIn returns path, or if it is a folder the model in it: its one index or,
// without any, its one .safetensors file.
func modelIn(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, nil //nolint:nilerr // opening it reports the error
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return "", withoutPath(err)
	}
	for _, suffix := range []string{".safetensors.index.json", ".safetensors"} {
		switch names := namesEndingIn(entries, suffix); {
		case len(names) == 1:
			return filepath.Join(path, names[0]), nil
		case len(names) > 1:
			return "", fmt.Errorf("is a folder with %d %s files, such as %q and %q; name one", len(names), suffix, names[0], names[1])
		}
	}
	return "", errors.New("is a folder without a .safetensors file or index; name a file in it")
}

func namesEndingIn(entries []fs.DirEntry, suffix string) []string {
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !strings.HasPrefix(name, ".") && strings.HasSuffix(strings.ToLower(name), suffix) {
			names = append(names, name)
		}
	}
	return names
}

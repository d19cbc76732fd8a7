package packfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/safetensors"
)

// ErrNotPacked is returned for a sound .safetensors file that is not a container.
var ErrNotPacked = remedy.PackFirst.Mark(errors.New("is not a packed file"))

// File is an open container whose header is sound.
type File struct {
	Manifest
	Version int
	data    io.ReaderAt
}

// Open reads and checks the header of the container in r.
func Open(r io.ReaderAt, size int64) (*File, error) {
	header, err := safetensors.ReadHeader(r, size)
	if err != nil {
		return nil, err
	}
	if !IsPacked(header.Metadata) {
		return nil, ErrNotPacked
	}
	f := &File{data: r}
	f.Version, err = strconv.Atoi(header.Metadata[versionKey])
	if err != nil || f.Version < 1 {
		return nil, fmt.Errorf("damaged: its version is %.40q", header.Metadata[versionKey])
	}
	if f.Version > Version {
		return nil, fmt.Errorf("has version %d of the packed format, but this release reads up to version %d; "+
			"update condense", f.Version, Version)
	}
	if len(header.Tensors) > 0 {
		size = header.Tensors[0].Offset
	}
	raw := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), raw); err != nil {
		return nil, err
	}
	copy(checksumDigits(raw), noChecksum)
	if spellChecksum(crc32.ChecksumIEEE(raw)) != header.Metadata[checksumKey] {
		return nil, errors.New("damaged: its header does not match its checksum")
	}
	if err := f.readManifest(header); err != nil {
		return nil, fmt.Errorf("damaged manifest: %w", err)
	}
	return f, nil
}

func (f *File) readManifest(header safetensors.Header) error {
	if err := json.Unmarshal([]byte(header.Metadata[manifestKey]), &f.Manifest); err != nil {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	if stored := len(storedOrder(f.Tensors)); stored != len(header.Tensors) {
		return fmt.Errorf("it lists %d tensors, but the file holds %d", stored, len(header.Tensors))
	}
	byName := make(map[string]safetensors.Tensor, len(header.Tensors))
	for _, held := range header.Tensors {
		byName[held.Name] = held
	}
	listed := make(map[string]bool, len(f.Tensors))
	for i := range f.Tensors {
		t := &f.Tensors[i]
		if listed[t.Name] {
			return fmt.Errorf("it lists tensor %.200q twice", t.Name)
		}
		listed[t.Name] = true
		if t.SameAs != nil {
			first := &f.Tensors[*t.SameAs]
			t.Form, t.Checksum = first.Form, first.Checksum
			t.Offset, t.Size = first.Offset, first.Size
			continue
		}
		held, found := byName[t.Name]
		t.Offset, t.Size = held.Offset, held.Size
		if want := t.stored(); !found || held.DType != want.DType || !slices.Equal(held.Shape, want.Shape) {
			return fmt.Errorf("the file does not hold tensor %.200q as it is listed", t.Name)
		}
	}
	return nil
}

// Reader returns a tensor's stored bytes. If they do not match their checksum,
// it reports that in place of io.EOF.
func (f *File) Reader(t *Tensor) io.Reader {
	return &checkedReader{data: io.NewSectionReader(f.data, t.Offset, t.Size), tensor: t}
}

// Bytes returns a tensor's stored bytes, checked.
func (f *File) Bytes(t *Tensor) ([]byte, error) {
	if t.Size != int64(int(t.Size)) {
		return nil, fmt.Errorf("tensor %.200q is too large for this machine", t.Name)
	}
	data := make([]byte, t.Size)
	if _, err := io.ReadFull(io.NewSectionReader(f.data, t.Offset, t.Size), data); err != nil {
		return nil, fmt.Errorf("reading tensor %.200q: %w", t.Name, err)
	}
	return data, t.Verify(data)
}

// Verify checks a tensor's stored bytes against their checksum.
func (t *Tensor) Verify(data []byte) error { return t.verifySum(crc32.ChecksumIEEE(data)) }

func (t *Tensor) verifySum(sum uint32) error {
	if spellChecksum(sum) != t.Checksum {
		return fmt.Errorf("damaged: tensor %.200q does not match its checksum", t.Name)
	}
	return nil
}

type checkedReader struct {
	data   io.Reader
	tensor *Tensor
	sum    uint32
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.data.Read(p)
	r.sum = crc32.Update(r.sum, crc32.IEEETable, p[:n])
	if err == io.EOF {
		if mismatch := r.tensor.verifySum(r.sum); mismatch != nil {
			return n, mismatch
		}
	}
	return n, err
}

// CheckShape returns an error unless the shape within a packed tensor's bytes is the one listed.
func (t *Tensor) CheckShape(stored []int) error {
	if listed, ok := dtype.IntShape(t.Shape); !ok || !slices.Equal(listed, stored) {
		return fmt.Errorf("it has shape %v, but is listed with %v", stored, t.Shape)
	}
	return nil
}

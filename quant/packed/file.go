package packed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
)

// File is a packed file in memory. It may be used concurrently.
type File struct {
	data    []byte
	names   []string
	tensors map[string]*packfile.Tensor
}

// Open reads the packed file at path into memory, and checks it as [OpenBytes] does.
func Open(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// OpenBytes opens a packed file that is embedded, mapped or otherwise in memory.
// It refuses one that is damaged or of a newer version. The file and its tensors
// refer to data, which must not change.
func OpenBytes(data []byte) (*File, error) {
	container, err := packfile.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	f := &File{data: data, tensors: map[string]*packfile.Tensor{}}
	for i := range container.Tensors {
		entry := &container.Tensors[i]
		if err := entry.Verify(f.bytesOf(entry)); err != nil {
			return nil, err
		}
		f.names, f.tensors[entry.Name] = append(f.names, entry.Name), entry
	}
	return f, nil
}

func (f *File) bytesOf(entry *packfile.Tensor) []byte {
	return f.data[entry.Offset:][:entry.Size:entry.Size]
}

// Names returns the names of all tensors, packed or not, in their original order.
func (f *File) Names() []string { return slices.Clone(f.names) }

// Tensor returns the tensor of that name. One that was not packed, such as a
// bias, is converted to float32; that is an error for integers that would be
// rounded and for types such as FP8.
func (f *File) Tensor(name string) (*Tensor, error) {
	entry, ok := f.tensors[name]
	if !ok {
		return nil, fmt.Errorf("there is no tensor %q", name)
	}
	t, err := parseEntry(entry, f.bytesOf(entry))
	if err != nil {
		return nil, fmt.Errorf("tensor %q: %w", name, err)
	}
	return t, nil
}

func parseEntry(entry *packfile.Tensor, data []byte) (*Tensor, error) {
	if entry.Form == packfile.Packed {
		t, err := parseTensor(data)
		if err != nil {
			return nil, err
		}
		return t, entry.CheckShape(t.shape)
	}
	shape, ok := dtype.IntShape(entry.Shape)
	if !ok {
		return nil, fmt.Errorf("shape %v is too large for this machine", entry.Shape)
	}
	rows, columns, err := flatten(shape)
	if err == nil {
		err = entry.Type().Check(entry.DType)
	}
	if err != nil {
		return nil, err
	}
	t := &Tensor{shape: shape, rows: rows, columns: columns, plain: make([]float32, rows*columns)}
	return t, decodePlain(t.plain, entry.Type(), data)
}

func decodePlain(dst []float32, typ dtype.Type, data []byte) error {
	if typ.FitsFloat32() {
		typ.DecodeFloat32(dst, data)
		return nil
	}
	var wide [1]float64
	for i := range dst {
		if _, err := typ.DecodeFloat64(wide[:], data[i*typ.Size():]); err != nil {
			return err
		}
		dst[i] = float32(wide[0])
		if got := float64(dst[i]); got != wide[0] && (typ != dtype.Float64 || math.IsInf(got, 0)) {
			return fmt.Errorf("float32 cannot hold the %s value %v at index %d", typ, wide[0], i)
		}
	}
	return nil
}

// Save writes a packed file of the tensors, in the order of their names.
// "condense unpack" restores them as float32.
func Save(w io.Writer, tensors map[string]*Tensor) error {
	manifest := &packfile.Manifest{
		Format: format.Safetensors.Name, Parts: []packfile.Part{{}}, Tensors: []packfile.Tensor{},
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		if t := tensors[name]; t == nil || t.data == nil && t.plain == nil {
			return fmt.Errorf("tensor %q is nil or was never set", name)
		}
		entry := packfile.Tensor{Name: name, Form: packfile.Plain, DType: "F32"}
		for _, dim := range tensors[name].shape {
			entry.Shape = append(entry.Shape, int64(dim))
		}
		manifest.Tensors = append(manifest.Tensors, entry)
	}

	// The header comes last, so the tensors are written twice: to learn it, then after it.
	var head headerOnly
	container, err := packfile.NewWriter(&head, manifest)
	if err != nil {
		return err
	}
	var bodies []io.Reader
	for _, i := range container.Order() {
		form, data := tensors[manifest.Tensors[i].Name].stored()
		err = errors.Join(err, container.Put(form, bytes.NewReader(data)))
		bodies = append(bodies, bytes.NewReader(data))
	}
	if _, finishErr := container.Finish(); err != nil || finishErr != nil {
		return errors.Join(err, finishErr)
	}
	_, err = io.Copy(w, io.MultiReader(bytes.NewReader(head), io.MultiReader(bodies...)))
	return err
}

func (t *Tensor) stored() (packfile.Form, []byte) {
	if t.data != nil {
		return packfile.Packed, t.data
	}
	data := make([]byte, 4*len(t.plain))
	dtype.Float32.EncodeFloat32(data, t.plain)
	return packfile.Plain, data
}

// headerOnly keeps what is written at offset 0.
type headerOnly []byte

func (h *headerOnly) WriteAt(p []byte, offset int64) (int, error) {
	if offset == 0 {
		*h = bytes.Clone(p)
	}
	return len(p), nil
}

// Package packfile reads and writes the container of packed tensors: a
// .safetensors file whose metadata holds a version, a checksum of the header,
// and a manifest of what each tensor was. docs/packed-format.md specifies it.
package packfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/safetensors"
)

// Version is the version that is written, and the newest that is read.
const Version = 2

// The keys of the metadata.
const (
	versionKey  = "condense.version"
	manifestKey = "condense.manifest"
	checksumKey = "condense.crc32"
)

// Form is how a tensor is stored.
type Form string

// The forms.
const (
	Plain  Form = "plain"  // as an ordinary tensor
	Packed Form = "packed" // as the bytes of a packed tensor
	Member Form = "npy"    // as the bytes of its .npy file, for a type that safetensors lacks
)

// Manifest says what was packed, so that it can be restored.
type Manifest struct {
	Format  string   `json:"format"` // a name in package format
	Parts   []Part   `json:"parts,omitempty"`
	Index   *Index   `json:"index,omitempty"`
	Tensors []Tensor `json:"tensors"` // in their original order
}

// Part is one original .safetensors file. Only a shard has a name.
type Part struct {
	Name     string            `json:"name,omitempty"`
	Metadata map[string]string `json:"metadata,omitzero"`
}

// Index is the index of a sharded model, as it was.
type Index struct {
	Name string `json:"name"`
	// RawName is the name if that is not UTF-8, which a JSON string cannot hold.
	RawName []byte `json:"raw_name,omitempty"`
	Text    string `json:"text"`
}

// NewIndex returns the index that a file of this name holds.
func NewIndex(fileName, text string) *Index {
	index := &Index{Name: fileName, Text: text}
	if !utf8.ValidString(fileName) {
		index.RawName = []byte(fileName)
	}
	return index
}

// FileName returns the name of the index's file, whatever its bytes.
func (i *Index) FileName() string { return cmp.Or(string(i.RawName), i.Name) }

// Tensor describes an original tensor.
type Tensor struct {
	Name      string  `json:"name"`
	Form      Form    `json:"form"`
	DType     string  `json:"dtype"` // as safetensors spells it; for a Member, as numpy does
	Shape     []int64 `json:"shape"`
	BigEndian bool    `json:"big_endian,omitempty"`
	Part      int     `json:"part,omitempty"`
	Checksum  string  `json:"crc32"` // of the stored bytes

	// SameAs is the index of an earlier tensor whose stored bytes serve this one too. Opening a
	// file gives it that one's form, checksum and place.
	SameAs *int `json:"same_as,omitempty"`

	// Offset and Size locate the stored bytes.
	Offset int64 `json:"-"`
	Size   int64 `json:"-"`
}

// Type returns the type of the original elements, which is unknown for a Member.
func (t *Tensor) Type() dtype.Type {
	if t.Form == Member {
		return dtype.Unknown
	}
	typ, _ := safetensors.TypeOf(t.DType)
	return typ
}

// Len returns the number of original elements.
func (t *Tensor) Len() int64 {
	n, _ := dtype.Extent(t.Shape, 1) // check has passed the shape
	return n
}

// stored describes the tensor as the container's own header does.
func (t *Tensor) stored() safetensors.Tensor {
	if t.Form == Plain {
		return safetensors.Tensor{Name: t.Name, DType: t.DType, Shape: t.Shape, Size: t.Size}
	}
	return safetensors.Tensor{Name: t.Name, DType: "U8", Shape: []int64{t.Size}, Size: t.Size}
}

// IsPacked reports whether a .safetensors file with this metadata is a packed
// one, perhaps damaged.
func IsPacked(metadata map[string]string) bool {
	return metadata[versionKey] != "" || metadata[manifestKey] != "" || metadata[checksumKey] != ""
}

func (m *Manifest) check() error {
	original := format.OfArrays(m.Format)
	parts := 0
	if original != nil && original.HasMetadata {
		parts = 1
	}
	if original == format.Sharded {
		if err := m.checkShards(); err != nil {
			return err
		}
	} else if original == nil || len(m.Parts) != parts || !original.Named && len(m.Tensors) != 1 {
		return fmt.Errorf("the format %.40q cannot have %d parts and %d tensors",
			m.Format, len(m.Parts), len(m.Tensors))
	}
	for i := range m.Tensors {
		if err := cmp.Or(m.checkTwin(i), m.checkTensor(&m.Tensors[i])); err != nil {
			return fmt.Errorf("tensor %.200q: %w", m.Tensors[i].Name, err)
		}
	}
	return nil
}

func (m *Manifest) checkTwin(i int) error {
	t := &m.Tensors[i]
	if t.SameAs == nil {
		return nil
	}
	if *t.SameAs < 0 || *t.SameAs >= i {
		return fmt.Errorf("tensor %d does not come before it", *t.SameAs)
	}
	first := &m.Tensors[*t.SameAs]
	if first.SameAs != nil || first.DType != t.DType || !slices.Equal(first.Shape, t.Shape) {
		return fmt.Errorf("tensor %d is not stored, or has another type or shape", *t.SameAs)
	}
	return nil
}

func (m *Manifest) checkTensor(t *Tensor) error {
	fromNumpy := !format.OfArrays(m.Format).HasMetadata
	switch {
	case t.Part < 0 || t.Part >= len(m.Parts) && (t.Part > 0 || !fromNumpy):
		return fmt.Errorf("there is no part %d", t.Part)
	case t.Form != Plain && (t.Form != Packed || !t.Type().IsFloat()) && (t.Form != Member || !fromNumpy):
		return fmt.Errorf("%.40q values cannot have the form %.40q", t.DType, t.Form)
	}
	_, err := dtype.Extent(t.Shape, 64)
	return err
}

// checkShards makes sure that the shards and their index are different files
// within one folder, and that the index names no others.
func (m *Manifest) checkShards() error {
	if m.Index == nil {
		return errors.New("the shards have no index")
	}
	name := m.Index.FileName()
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return fmt.Errorf("the index's name %.200q is not that of a file in its folder", name)
	}
	taken := map[string]bool{name: true}
	for _, part := range m.Parts {
		if !filepath.IsLocal(part.Name) {
			return fmt.Errorf("the shard name %.200q leads outside the index's folder", part.Name)
		}
		if taken[filepath.Clean(part.Name)] {
			return fmt.Errorf("the shard name %.200q is that of another shard or of the index", part.Name)
		}
		taken[filepath.Clean(part.Name)] = true
	}
	index, err := safetensors.ReadIndex(strings.NewReader(m.Index.Text), int64(len(m.Index.Text)))
	for _, shard := range index.Shards() {
		if !taken[filepath.Clean(shard)] {
			return fmt.Errorf("the index names the unknown shard %.200q", shard)
		}
	}
	return err
}

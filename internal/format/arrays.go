package format

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/npy"
	"github.com/condense-go/condense/internal/safetensors"
)

// Contents is what a file of arrays holds.
type Contents struct {
	Arrays   []Array
	Metadata map[string]string
}

// Array is an array as its file stores it.
type Array struct {
	Name     string // empty in a format without names
	Type     dtype.Type
	Spelling string  // of the type, in the file
	Shape    []int64 // empty for a scalar

	BigEndian, ColumnMajor bool
	OpenData               func() (io.Reader, error)
	// Data is the same bytes for reading at any place, or nil if they are compressed. In an archive
	// that passes over the checksum, which only OpenData checks.
	Data *io.SectionReader
	// OpenNPY returns the whole .npy file of a numpy array, and is nil for others.
	OpenNPY func() (io.Reader, error)
}

// Tensor is an array that is to be written.
type Tensor struct {
	Name      string
	DType     string // as safetensors spells it; if IsNPY, as numpy does
	Shape     []int64
	Size      int64 // in bytes
	BigEndian bool  // it was so, and is again where the format allows
	// IsNPY means that WriteData gives a whole .npy file, for a type that only numpy has.
	IsNPY     bool
	WriteData func(w io.Writer, bigEndian bool) error
}

func readSafetensors(r io.ReaderAt, size int64) (Contents, error) {
	header, err := safetensors.ReadHeader(r, size)
	contents := Contents{Metadata: header.Metadata}
	for _, t := range header.Tensors {
		contents.Arrays = append(contents.Arrays, Array{
			Name: t.Name, Type: t.Type, Spelling: t.DType, Shape: t.Shape,
			Data:     io.NewSectionReader(r, t.Offset, t.Size),
			OpenData: func() (io.Reader, error) { return io.NewSectionReader(r, t.Offset, t.Size), nil },
		})
	}
	return contents, err
}

func writeSafetensors(w io.Writer, tensors []Tensor, metadata map[string]string) error {
	header := safetensors.Header{Metadata: metadata}
	for _, t := range tensors {
		if t.IsNPY {
			return fmt.Errorf("tensor %.200q: .safetensors has no type for numpy's %.40q; unpack to .npz",
				t.Name, t.DType)
		}
		entry := safetensors.Tensor{Name: t.Name, DType: t.DType, Shape: t.Shape, Size: t.Size}
		header.Tensors = append(header.Tensors, entry)
	}
	return header.Write(w, func(i int) error { return tensors[i].WriteData(w, false) })
}

func fromNumpy(arrays ...npy.Array) (contents Contents) {
	for _, a := range arrays {
		contents.Arrays = append(contents.Arrays, Array{
			Name: a.Name, Type: a.Type, Spelling: a.Descr, Shape: a.Shape, Data: a.Data,
			BigEndian: a.BigEndian, ColumnMajor: a.FortranOrder, OpenData: a.OpenData, OpenNPY: a.OpenFile,
		})
	}
	return contents
}

func readNPY(r io.ReaderAt, size int64) (Contents, error) {
	array, err := npy.Open(r, size)
	return fromNumpy(array), err
}

func writeNPY(w io.Writer, tensors []Tensor, _ map[string]string) error {
	if len(tensors) != 1 {
		return fmt.Errorf("holds %d tensors, but a .npy file holds one; unpack to .npz", len(tensors))
	}
	t := tensors[0]
	if t.IsNPY {
		return t.WriteData(w, false)
	}
	typ, _ := safetensors.TypeOf(t.DType)
	header, err := npy.EncodeHeader(typ, t.BigEndian, t.Shape)
	if err != nil {
		return fmt.Errorf("tensor %.200q: %w; unpack to .safetensors", t.Name, err)
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	return t.WriteData(w, t.BigEndian)
}

func readNPZ(r io.ReaderAt, size int64) (Contents, error) {
	arrays, err := npy.OpenArchive(r, size)
	switch {
	case err != nil && hasMember(r, size, "xl/workbook.xml"):
		return Contents{}, XLSX.Refusal
	case err != nil && hasMember(r, size, "xl/workbook.bin", "content.xml"): // .xlsb and .ods
		return Contents{}, errWorkbook
	}
	return fromNumpy(arrays...), err
}

// hasMember reports whether a zip archive has a member with one of the names.
func hasMember(r io.ReaderAt, size int64, names ...string) bool {
	archive, err := zip.NewReader(r, size)
	return err == nil && slices.ContainsFunc(archive.File, func(member *zip.File) bool {
		return slices.Contains(names, member.Name)
	})
}

func writeNPZ(w io.Writer, tensors []Tensor, _ map[string]string) error {
	var names []string
	for _, t := range tensors {
		names = append(names, t.Name)
	}
	return npy.WriteArchive(w, names, func(i int, member io.Writer) error {
		return writeNPY(member, tensors[i:i+1], nil)
	})
}

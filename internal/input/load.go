package input

import (
	"errors"
	"io"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/packfile"
)

// load lists the arrays in src.
func (f *File) load(src *source) error {
	head, err := io.ReadAll(io.LimitReader(src.fromStart(), format.HeadSize))
	if err != nil {
		return withoutPath(err)
	}
	f.format = format.Sniff(string(head))
	switch {
	case f.format == format.Text:
		f.loadText(src)
		return nil
	case f.format == format.Sharded:
		return f.loadShards(src)
	case f.format == format.Parquet: // it stands in a fit as a text does
		f.arrays = []*Array{{Array: format.Array{Type: dtype.Float64}, file: f, text: src}}
		fallthrough
	case f.format == format.Model, f.format.Codec != nil:
		f.notArrays = f.format.Refusal
		return nil
	case f.format.Refusal != nil:
		return f.format.Refusal
	}
	contents, err := f.format.Read(src, src.Size())
	if errors.Is(err, format.XLSX.Refusal) {
		f.format, f.notArrays = format.XLSX, err
		return nil
	}
	if err != nil {
		return err
	}
	if f.format.HasMetadata {
		f.origin.Parts = []packfile.Part{{Metadata: contents.Metadata}}
	}
	for _, stored := range contents.Arrays {
		f.add(stored)
	}
	return nil
}

// add adds an array of the latest part, if there are parts.
func (f *File) add(stored format.Array) {
	a := &Array{Array: stored, file: f}
	a.ColumnMajor = a.ColumnMajor && orderMatters(a.Shape)
	if parts := f.origin.Parts; len(parts) > 0 {
		a.part = len(parts) - 1
		a.packed = a.Type == dtype.Uint8 && packfile.IsPacked(parts[a.part].Metadata)
	}
	f.arrays = append(f.arrays, a)
}

// loadText reads as far as the first number, to learn the headings.
func (f *File) loadText(src *source) {
	text := numbers.NewReader(src.fromStart())
	if _, err := text.Read(make([]float64, 1)); err != io.EOF {
		f.notArrays = err
	}
	f.arrays = []*Array{{Array: format.Array{Type: dtype.Float64}, Headings: text.Headings(), file: f, text: src}}
}

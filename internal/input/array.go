package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

// Array is one array or tensor in a File, or all the numbers of a text.
type Array struct {
	// For text, only the Type is set, to Float64.
	format.Array
	Headings []numbers.Heading // lines skipped above the numbers of a text

	file   *File
	text   *source // nil for binary formats
	part   int     // which of the .safetensors files holds it
	packed bool
	// masking is nil unless some values stand for no data.
	masking *masking
}

// ErrPacked means that a packed file was given where plain arrays are needed.
var ErrPacked = errors.New("is packed")

// Len returns the number of values, or -1 for text. It is backed by the size of
// the file only if the array passes Check.
func (a *Array) Len() int64 {
	if a.text != nil {
		return -1
	}
	n, _ := dtype.Extent(a.Shape, 1) // the format's reader has checked the shape
	return n
}

// Check returns nil if the array's type can be read, and otherwise the error
// that Open would return.
func (a *Array) Check() error {
	if a.packed {
		return a.wrap(remedy.UnpackFirst.Mark(ErrPacked))
	}
	if err := a.Type.Check(a.Spelling); err != nil {
		return a.wrap(err)
	}
	return nil
}

// Open starts a pass over the values in row-major order. It takes bounded
// memory, except that an array in Fortran order is loaded whole.
func (a *Array) Open() (*Reader, error) {
	r, err := a.OpenStored()
	if err != nil || !a.ColumnMajor {
		return r, err
	}
	r.data, err = transpose(r.data, a.Shape, a.Len(), a.Type.Size())
	if err != nil {
		return nil, a.wrap(dataError(err))
	}
	r.columnMajor = false
	return r, nil
}

// OpenStored starts a pass over the values in the order of the file, always in
// bounded memory.
func (a *Array) OpenStored() (*Reader, error) {
	if a.text != nil {
		return a.OpenLines(0, a.text.Size(), 0), nil
	}
	if err := a.Check(); err != nil {
		return nil, err
	}
	data, err := a.OpenData()
	if err != nil {
		return nil, a.wrap(dataError(err))
	}
	return &Reader{array: a, data: data, length: a.Len(), columnMajor: a.ColumnMajor}, nil
}

// OpenLines starts a pass over the numbers of a text from one offset to another, which must start
// lines. For messages, it takes the number of lines before the first.
func (a *Array) OpenLines(start, end, linesBefore int64) *Reader {
	reopen := func() *numbers.Reader {
		text := numbers.NewReader(a.file.Section(0, end))
		if start > 0 {
			text = numbers.NewLaterReader(a.file.Section(start, end), linesBefore)
		}
		if a.masking != nil {
			text.NoData, text.NotFinite = a.masking.codes, a.masking.notFinite
		}
		return text
	}
	return &Reader{array: a, text: reopen(), reopen: reopen}
}

// FirstNumber returns the line of a text's first number, and whether that stands in brackets.
func (a *Array) FirstNumber() (line int64, inList bool, err error) {
	r := a.OpenLines(0, a.text.Size(), 0)
	if _, err := r.ReadFloat64(make([]float64, 1)); err != nil && err != io.EOF {
		return 0, false, err
	}
	return r.text.Line(), r.text.InList(), nil
}

// OpenAt is OpenStored for an array that has Data. Its reader can [Reader.Jump].
func (a *Array) OpenAt() *Reader {
	return &Reader{array: a, length: a.Len(), columnMajor: a.ColumnMajor}
}

// HasChecksum reports whether reading the array to its end checks it, which a reader that jumps does not.
func (a *Array) HasChecksum() bool { return a.file.format.Named && a.OpenNPY != nil }

// String names the array for messages: FILE, or FILE: tensor "NAME".
func (a *Array) String() string {
	if !a.file.format.Named {
		return a.file.name
	}
	return fmt.Sprintf("%s: tensor %.200q", a.file.name, a.Name)
}

// Locate says, for messages, where the value with the given row-major index
// is. For text it reads the file again up to there, to find the line.
func (a *Array) Locate(index int64) string {
	if a.text != nil {
		return a.OpenLines(0, a.text.Size(), 0).Locate(index)
	}
	if a.file.format.Named {
		return fmt.Sprintf("%s, index %d", a, index)
	}
	return fmt.Sprintf("%s: index %d", a, index)
}

// locateIn is Locate among the numbers that text has yet to read.
func (a *Array) locateIn(text *numbers.Reader, index int64) string {
	scratch := make([]float64, 1024)
	found := index >= 0
	for left := index + 1; left > 0 && found; {
		want := int(min(left, int64(len(scratch))))
		n, _ := text.Read(scratch[:want])
		found = n == want
		left -= int64(want)
	}
	if !found {
		return fmt.Sprintf("%s: index %d", a, index)
	}
	return fmt.Sprintf("%s: line %d", a, text.Line())
}

func (a *Array) wrap(err error) error { return fmt.Errorf("%s: %w", a, err) }

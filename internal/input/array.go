package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/numbers"
)

// Array is one array or tensor in a File, or all the numbers of a text.
type Array struct {
	Name     string            // empty for .npy and text
	Type     dtype.Type        // Float64 for text
	Shape    []int64           // nil for text, empty for a scalar
	Headings []numbers.Heading // lines skipped above the numbers of a text

	file *File
	text *source // nil for binary formats, which set the fields below

	openData    func() (io.Reader, error)
	openMember  func() (io.Reader, error) // the whole .npy file of a numpy array
	part        int                       // which of the .safetensors files holds it
	packed      bool
	spelling    string
	bigEndian   bool
	columnMajor bool
}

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
		return a.wrap(errors.New(`is packed; restore it with "condense unpack" first`))
	}
	if err := a.Type.Check(a.spelling); err != nil {
		return a.wrap(err)
	}
	return nil
}

// Open starts a pass over the values in row-major order. It takes bounded
// memory, except that an array in Fortran order is loaded whole.
func (a *Array) Open() (*Reader, error) {
	r, err := a.OpenStored()
	if err != nil || !a.columnMajor {
		return r, err
	}
	if r.data, err = transpose(r.data, a.Shape, a.Len(), a.Type.Size()); err != nil {
		return nil, a.wrap(dataError(err))
	}
	r.columnMajor = false
	return r, nil
}

// OpenStored starts a pass over the values in the order of the file, always in
// bounded memory.
func (a *Array) OpenStored() (*Reader, error) {
	if a.text != nil {
		return &Reader{array: a, text: numbers.NewReader(a.text.fromStart())}, nil
	}
	if err := a.Check(); err != nil {
		return nil, err
	}
	data, err := a.openData()
	if err != nil {
		return nil, a.wrap(dataError(err))
	}
	return &Reader{array: a, data: data, length: a.Len(), columnMajor: a.columnMajor}, nil
}

// String names the array for messages: FILE, or FILE: tensor "NAME".
func (a *Array) String() string {
	if !a.file.named {
		return a.file.name
	}
	return fmt.Sprintf("%s: tensor %.200q", a.file.name, a.Name)
}

// Locate says, for messages, where the value with the given row-major index
// is. For text it reads the file again up to there, to find the line.
func (a *Array) Locate(index int64) string {
	if a.text != nil {
		if line, ok := a.lineOf(index); ok {
			return fmt.Sprintf("%s: line %d", a, line)
		}
	}
	if a.file.named {
		return fmt.Sprintf("%s, index %d", a, index)
	}
	return fmt.Sprintf("%s: index %d", a, index)
}

func (a *Array) lineOf(index int64) (int64, bool) {
	text := numbers.NewReader(a.text.fromStart())
	scratch := make([]float64, 1024)
	for left := index + 1; left > 0; {
		want := int(min(left, int64(len(scratch))))
		if n, _ := text.Read(scratch[:want]); n < want {
			return 0, false
		}
		left -= int64(want)
	}
	return text.Line(), index >= 0
}

func (a *Array) wrap(err error) error { return fmt.Errorf("%s: %w", a, err) }

// Package input opens any supported file as a list of arrays that can be
// streamed any number of times. Its errors name the file.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/remedy"
)

// maxListedNames bounds the names in a message; a model has hundreds.
const maxListedNames = 20

// File is an open input. Its arrays may be read concurrently, each Reader by
// one goroutine, until Close.
type File struct {
	name    string
	format  *format.Format
	arrays  []*Array
	sources []*source
	origin  packfile.Manifest // without its format and tensors
	// These are set if the model was opened by its folder.
	fsys   fs.FS
	folder string
	// notArrays says why a file has no arrays to read, as a model or a workbook has not.
	notArrays error

	viewing sync.Mutex // guards views
	views   map[string]*File
}

// Open opens the arrays in the file at path, or in stdin if path is "-".
func Open(path string, stdin io.Reader) (f *File, err error) {
	if path == "-" {
		f, err = OpenStream("stdin", stdin)
	} else {
		f, err = OpenIn(System, path)
	}
	if err != nil {
		return nil, err
	}
	if err := f.Check(); err != nil {
		_ = f.Close() // err says more
		return nil, err
	}
	return f, nil
}

// OpenIn opens a file, and tells its format by its content. What can be read only once, such as
// a pipe, is copied first. A folder stands for the model in it.
func OpenIn(fsys fs.FS, path string) (*File, error) {
	model, err := modelIn(fsys, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f, err := newFile(model, func() (*source, error) { return openSource(fsys, model) })
	if err == nil && model != path {
		f.fsys, f.folder = fsys, path
	}
	return f, err
}

// OpenStream is OpenIn for what is left of a stream, which it leaves open.
func OpenStream(name string, stream io.Reader) (*File, error) {
	return newFile(name, func() (*source, error) { return sourceOf(stream) })
}

// OpenReaderAt is OpenIn for size bytes that are used where they lie.
func OpenReaderAt(name string, r io.ReaderAt, size int64) (*File, error) {
	return newFile(name, func() (*source, error) { return inPlace(io.NewSectionReader(r, 0, size)), nil })
}

func newFile(name string, openSource func() (*source, error)) (*File, error) {
	f := &File{name: name}
	src, err := openSource()
	if err == nil {
		f.sources = append(f.sources, src)
		err = f.load(src)
	}
	if err != nil {
		_ = f.Close() // err says more
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// Check returns an error if the file is a model, or text that does not start as plain numbers.
func (f *File) Check() error {
	if f.notArrays != nil {
		return fmt.Errorf("%s: %w", f.name, f.notArrays)
	}
	return nil
}

// Format returns what the file's first bytes say that it is.
func (f *File) Format() *format.Format { return f.format }

// Bytes starts a pass over the file as it is stored.
func (f *File) Bytes() io.Reader { return f.sources[0].fromStart() }

// Section returns the stored bytes from one offset to another.
func (f *File) Section(start, end int64) *io.SectionReader {
	return io.NewSectionReader(f.sources[0], start, end-start)
}

// Name returns the file's name for messages: its path, or "stdin".
func (f *File) Name() string { return f.name }

// Arrays returns the arrays in the order of the file, whatever their types.
func (f *File) Arrays() []*Array { return f.arrays }

// Select returns the array called name, or the only array if name is empty.
func (f *File) Select(name string) (*Array, error) {
	switch {
	case len(f.arrays) == 0 && f.notArrays != nil:
		return nil, f.Check()
	case len(f.arrays) == 0:
		return nil, fmt.Errorf("%s: holds no tensors", f.name)
	case name == "" && len(f.arrays) == 1:
		return f.arrays[0], nil
	case name == "":
		return nil, remedy.ChooseTensor.With(f.listNames(""), fmt.Errorf("%s: holds %d tensors", f.name, len(f.arrays)))
	case !f.format.Named:
		err := fmt.Errorf("%s: holds one array without a name, so there is no tensor %q", f.name, name)
		return nil, remedy.OmitTensor.Mark(err)
	}
	for _, a := range f.arrays {
		if a.Name == name {
			return a, nil
		}
	}
	return nil, remedy.ChooseTensor.With(f.listNames(name), fmt.Errorf("%s: has no tensor %q", f.name, name))
}

// listNames quotes the first few names, starting with those that contain wanted.
func (f *File) listNames(wanted string) string {
	var near, far []string
	for _, a := range f.arrays {
		quoted := fmt.Sprintf("%.200q", a.Name)
		if strings.Contains(strings.ToLower(a.Name), strings.ToLower(wanted)) {
			near = append(near, quoted)
		} else {
			far = append(far, quoted)
		}
	}
	names := append(near, far...)
	if extra := len(names) - maxListedNames; extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListedNames], ", "), extra)
	}
	return strings.Join(names, ", ")
}

// Close closes the file and its shards and views, and removes any temporary copy.
func (f *File) Close() error {
	var err error
	for _, view := range f.views {
		err = errors.Join(err, view.Close())
	}
	for _, src := range f.sources {
		err = errors.Join(err, src.close())
		src.close = func() error { return nil } // a second Close is harmless
	}
	return err
}

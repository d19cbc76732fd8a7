// Package input opens any supported file as a list of arrays that can be
// streamed any number of times. Its errors name the file.
package input

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/condense-go/condense/internal/packfile"
)

// maxListedNames bounds the names in a message; a model has hundreds.
const maxListedNames = 20

// File is an open input. Its arrays may be read concurrently, each Reader by
// one goroutine, until Close.
type File struct {
	name    string
	named   bool // the format gives arrays names
	arrays  []*Array
	sources []*source
	origin  packfile.Manifest // without its tensors
	textErr error             // why text does not start as plain numbers
}

// Open opens the file at path, or stdin if path is "-", and tells its format by
// its content. What can be read only once, such as a pipe, is copied first. A
// folder stands for the model in it.
func Open(path string, stdin io.Reader) (*File, error) {
	f, err := OpenAnyText(path, stdin)
	if err == nil && f.textErr != nil {
		_ = f.Close() // textErr says more
		return nil, fmt.Errorf("%s: %w", f.name, f.textErr)
	}
	return f, err
}

// OpenAnyText is Open, except that text which is not plain numbers, such as a
// table, is refused only when its array is read.
func OpenAnyText(path string, stdin io.Reader) (*File, error) {
	f := &File{name: path}
	var (
		src *source
		err error
	)
	if path == "-" {
		f.name = "stdin"
		src, err = sourceOf(stdin)
	} else if path, err = modelIn(path); err == nil {
		f.name = path
		src, err = openSource(path)
	}
	if err == nil {
		f.sources = append(f.sources, src)
		err = f.load(src)
	}
	if err != nil {
		_ = f.Close() // err says more
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return f, nil
}

// IsText reports whether the file is in none of the binary formats.
func (f *File) IsText() bool { return len(f.arrays) == 1 && f.arrays[0].text != nil }

// Bytes starts a pass over the file as it is stored.
func (f *File) Bytes() io.Reader { return f.sources[0].fromStart() }

// Name returns the file's name for messages: its path, or "stdin".
func (f *File) Name() string { return f.name }

// Arrays returns the arrays in the order of the file, whatever their types.
func (f *File) Arrays() []*Array { return f.arrays }

// Select returns the array called name, or the only array if name is empty.
func (f *File) Select(name string) (*Array, error) {
	switch {
	case len(f.arrays) == 0:
		return nil, fmt.Errorf("%s: holds no tensors", f.name)
	case name == "" && len(f.arrays) == 1:
		return f.arrays[0], nil
	case name == "":
		return nil, fmt.Errorf("%s: holds %d tensors; choose one with --tensor: %s", f.name, len(f.arrays), f.listNames(""))
	case !f.named:
		return nil, fmt.Errorf("%s: holds one array without a name, so there is no tensor %q; leave out --tensor", f.name, name)
	}
	for _, a := range f.arrays {
		if a.Name == name {
			return a, nil
		}
	}
	return nil, fmt.Errorf("%s: has no tensor %q; choose one with --tensor: %s", f.name, name, f.listNames(name))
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

// Close closes the file and its shards, and removes any temporary copy.
func (f *File) Close() error {
	var err error
	for _, src := range f.sources {
		err = errors.Join(err, src.close())
	}
	f.sources = nil
	return err
}

package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/condense-go/condense/internal/wholefile"
)

// maxInMemory is the size up to which a stream needs no temporary file.
const maxInMemory = 1 << 20

// source is bytes that can be read at any offset.
type source struct {
	*io.SectionReader
	// fsys and path say where the file is, unless it is a stream.
	fsys  fs.FS
	path  string
	info  fs.FileInfo // nil unless it is a file of the operating system
	close func() error
}

func (s *source) fromStart() io.Reader { return io.NewSectionReader(s, 0, s.Size()) }

// inPlace returns a source that needs no closing.
func inPlace(section *io.SectionReader) *source {
	outer, _, _ := section.Outer()
	return &source{SectionReader: section, info: InfoOf(outer), close: func() error { return nil }}
}

// InfoOf describes a stream that is an open file of the operating system, and otherwise returns nil.
func InfoOf(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

func openSource(fsys fs.FS, path string) (*source, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	if section, ok := sectionOf(file); ok {
		return &source{section, fsys, path, InfoOf(file), file.Close}, nil
	}
	defer func() { _ = file.Close() }() // only read
	src, err := sourceOf(file)
	if err == nil && fsys != System { // such as a member of a zip archive, which has neighbours
		src.fsys, src.path = fsys, path
	}
	return src, err
}

// sourceOf leaves stream open.
func sourceOf(stream io.Reader) (*source, error) {
	if section, ok := sectionOf(stream); ok {
		return inPlace(section), nil
	}
	src, err := spool(stream)
	if err == nil {
		src.info = InfoOf(stream)
	}
	return src, err
}

// sectionOf returns the unread part of a regular file. A size of zero is not
// believed, since the files in /proc report it.
func sectionOf(stream io.Reader) (*io.SectionReader, bool) {
	file, ok := stream.(interface {
		fs.File
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil, false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	offset, err := file.Seek(0, io.SeekCurrent)
	if err != nil || offset >= info.Size() {
		return nil, false
	}
	return io.NewSectionReader(file, offset, info.Size()-offset), true
}

// spool copies stream into memory or, if it is long, into a temporary file.
func spool(stream io.Reader) (*source, error) {
	head, err := io.ReadAll(io.LimitReader(stream, maxInMemory))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(head) < maxInMemory {
		return inPlace(io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))), nil
	}

	file, discard, err := wholefile.Scratch()
	if err != nil {
		return nil, fmt.Errorf("copying to a temporary file: %w", err)
	}
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(head), stream))
	if err != nil {
		discard()
		return nil, fmt.Errorf("copying to a temporary file: %w", err)
	}
	src := &source{SectionReader: io.NewSectionReader(file, 0, size)}
	src.close = func() error {
		discard()
		return nil
	}
	return src, nil
}

// withoutPath drops the path from an error whose message will start with it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

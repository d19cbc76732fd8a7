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
	path  string // empty for a stream
	close func() error
}

func (s *source) fromStart() io.Reader { return io.NewSectionReader(s, 0, s.Size()) }

func closeNothing() error { return nil }

func openSource(path string) (*source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	if section, ok := sectionOf(file); ok {
		return &source{section, path, file.Close}, nil
	}
	defer func() { _ = file.Close() }() // only read
	return spool(file)
}

// sourceOf leaves stream open.
func sourceOf(stream io.Reader) (*source, error) {
	if file, ok := stream.(*os.File); ok {
		if section, ok := sectionOf(file); ok {
			return &source{section, "", closeNothing}, nil
		}
	}
	return spool(stream)
}

// sectionOf returns the unread part of a regular file. A size of zero is not
// believed, since the files in /proc report it.
func sectionOf(file *os.File) (*io.SectionReader, bool) {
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
		return &source{io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head))), "", closeNothing}, nil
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
	return &source{io.NewSectionReader(file, 0, size), "", func() error { discard(); return nil }}, nil
}

// withoutPath drops the path from an error whose message will start with it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

package store

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
)

const (
	// mostStreams stay open: for a header, the values and their weights.
	mostStreams = 3
	// Reading on over up to nearBytes takes less time than a new request.
	nearBytes = 1 << 20
)

// RangeOpener opens a file from an offset to its end.
type RangeOpener func(ctx context.Context, path string, offset int64) (io.ReadCloser, error)

var rangeOpeners = map[string]RangeOpener{}

// RegisterRanges says, in an init function, how to start within the files of a scheme. Beam's
// file systems start only at the first byte.
func RegisterRanges(scheme string, open RangeOpener) { rangeOpeners[scheme] = open }

// File reads at any offset, from a few streams that each go on where they stopped.
type File struct {
	ctx    context.Context
	system filesystem.Interface
	path   string
	size   int64

	mu      sync.Mutex
	streams []*stream // the one last used is last
}

type stream struct {
	io.ReadCloser
	offset int64
}

// Open returns a file that must be closed.
func Open(ctx context.Context, path string) (*File, error) {
	system, err := filesystem.New(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &File{ctx: ctx, system: system, path: path}
	f.size, err = system.Size(ctx, path)
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.size }

// ReadAt is that of [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= f.size {
		return 0, io.EOF
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	s, err := f.streamAt(offset)
	if err != nil {
		return 0, err
	}
	n, err := io.ReadFull(s, p[:min(int64(len(p)), f.size-offset)])
	s.offset += int64(n)
	switch {
	case err != nil:
		return n, fmt.Errorf("reading at byte %d of %d: %s", s.offset, f.size, err.Error()) // never io.EOF
	case n < len(p):
		return n, io.EOF
	}
	return n, nil
}

// streamAt moves a stream to the offset, and opens one if none is near.
func (f *File) streamAt(offset int64) (*stream, error) {
	scheme, _, _ := strings.Cut(f.path, "://")
	openRange := rangeOpeners[scheme]
	s := f.takeNearest(offset)
	if s != nil && openRange != nil && offset-s.offset > nearBytes {
		f.streams = append(f.streams, s)
		s = nil
	}
	if s == nil {
		var err error
		s, err = f.open(openRange, offset)
		if err != nil {
			return nil, err
		}
	}
	if len(f.streams) == mostStreams {
		_ = f.streams[0].Close() // only read
		f.streams = f.streams[1:]
	}
	f.streams = append(f.streams, s)
	return s, s.skipTo(offset)
}

// takeNearest takes out the stream that has least to skip, if any is not past the offset.
func (f *File) takeNearest(offset int64) *stream {
	var nearest *stream
	for _, s := range f.streams {
		if s.offset <= offset && (nearest == nil || s.offset > nearest.offset) {
			nearest = s
		}
	}
	f.streams = slices.DeleteFunc(f.streams, func(s *stream) bool { return s == nearest })
	return nearest
}

func (f *File) open(openRange RangeOpener, offset int64) (*stream, error) {
	if openRange != nil {
		r, err := openRange(f.ctx, f.path, offset)
		return &stream{r, offset}, err
	}
	r, err := f.system.OpenRead(f.ctx, f.path)
	return &stream{r, 0}, err
}

func (s *stream) skipTo(offset int64) (err error) {
	seeker, canSeek := s.ReadCloser.(io.Seeker)
	switch {
	case offset == s.offset:
	case canSeek:
		_, err = seeker.Seek(offset, io.SeekStart)
	default:
		_, err = io.CopyN(io.Discard, s, offset-s.offset)
	}
	if err != nil {
		return fmt.Errorf("skipping to byte %d: %s", offset, err.Error()) // never io.EOF
	}
	s.offset = offset
	return nil
}

// Close frees what f holds. It has only read, so nothing can be lost.
func (f *File) Close() {
	for _, s := range f.streams {
		_ = s.Close()
	}
	_ = f.system.Close()
}

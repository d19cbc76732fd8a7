// Package compressed reads and writes gzip and zstd, and holds what any file expands to within a limit.
package compressed

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A file may expand to freeBytes, and mostRatio times its size more. Tables seldom pass a ratio of 30.
const (
	freeBytes = 128 << 20
	mostRatio = 200
	// mostWindow is what the zstd command accepts by default.
	mostWindow = 128 << 20
)

// ErrExpands means that a file is past [Limit].
var ErrExpands = errors.New("expands past the limit of 128 MiB and 200 times its own size")

// Limit returns the most bytes that so many may expand to.
func Limit(size int64) int64 { return freeBytes + mostRatio*size }

// Codec is a format of compression.
type Codec struct {
	name string
	// NewWriter returns one that must be closed.
	NewWriter func(io.Writer) (io.WriteCloser, error)
	newReader func(io.Reader) (io.ReadCloser, error)
}

// The codecs. Both read several streams that follow each other as one.
var (
	Gzip = &Codec{
		name:      "gzip",
		NewWriter: func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		newReader: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	}
	Zstd = &Codec{
		name:      "zstd",
		NewWriter: func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
		newReader: func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostWindow))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
	}
)

// Expand writes what r holds. The limit is on what has been read so far, so a long file is refused as quickly
// as a short one.
func (c *Codec) Expand(w io.Writer, r io.Reader) error {
	counted := &countingReader{Reader: r}
	expanded, err := c.newReader(counted)
	if err == nil {
		defer func() { _ = expanded.Close() }() // only read
		_, err = io.Copy(&LimitedWriter{W: w, Size: &counted.count}, struct{ io.Reader }{expanded})
	}
	switch _, isWriting := errors.AsType[writeError](err); {
	case errors.Is(err, ErrExpands):
		return fmt.Errorf("%w; if that is as it should be, decompress it first", err)
	case err == nil || isWriting || counted.err != nil:
		return err
	}
	return fmt.Errorf("the %s data is damaged or cut short: %s", c.name, err.Error()) // never io.EOF
}

type countingReader struct {
	io.Reader
	count int64
	err   error // other than the end
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	if err != io.EOF {
		r.err = err
	}
	return n, err
}

// LimitedWriter refuses to write more than the [Limit] of a size, which may grow meanwhile.
type LimitedWriter struct {
	W       io.Writer
	Size    *int64
	written int64
}

type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

func (w *LimitedWriter) Write(p []byte) (int, error) {
	w.written += int64(len(p))
	if w.written > Limit(*w.Size) {
		return 0, ErrExpands
	}
	n, err := w.W.Write(p)
	if err != nil {
		return n, writeError{err}
	}
	return n, nil
}

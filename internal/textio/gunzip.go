package textio

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// ErrGzip is in every error of gzipped data.
var ErrGzip = errors.New("the gzip data is damaged or cut short")

// Gunzip returns r's bytes, unzipped if they start as gzip's do. It reads nothing until it is read.
func Gunzip(r io.Reader) io.Reader { return &gunzipper{raw: bufio.NewReaderSize(r, 64<<10)} }

type gunzipper struct {
	raw      *bufio.Reader
	started  bool
	unzipped *gzip.Reader // nil for other data
	err      error
}

func (g *gunzipper) Read(p []byte) (int, error) {
	if !g.started {
		g.started = true
		g.err = g.start()
	}
	switch {
	case g.err != nil:
		return 0, g.err
	case g.unzipped == nil:
		return g.raw.Read(p)
	}
	n, err := g.unzipped.Read(p)
	if err != nil && err != io.EOF {
		err = fmt.Errorf("%w: %w", ErrGzip, err)
	}
	return n, err
}

// start looks at one byte at a time, so that a short first line on a pipe waits for no more.
func (g *gunzipper) start() error {
	for i, want := range []byte{0x1f, 0x8b} {
		head, err := g.raw.Peek(i + 1)
		if err != nil && (err != io.EOF || i == 0) {
			return err
		}
		if err != nil || head[i] != want {
			return nil
		}
	}
	unzipped, err := gzip.NewReader(g.raw)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrGzip, err)
	}
	g.unzipped = unzipped
	return nil
}

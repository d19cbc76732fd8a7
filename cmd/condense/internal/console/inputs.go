package console

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/textio"
)

// nameOf returns what messages call an input.
func nameOf(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

// InFile puts the name of an input before an error, if there is one.
func InFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", nameOf(path), err)
}

// StdinTwice reports whether several of the paths are "-".
func StdinTwice(paths ...string) bool {
	first := slices.Index(paths, "-")
	return first >= 0 && slices.Contains(paths[first+1:], "-")
}

// InfoOf returns nil if the path of an input leads to no file.
func (c *Console) InfoOf(path string) fs.FileInfo {
	if path == "-" {
		return c.StdinInfo
	}
	info, _ := os.Stat(path)
	return info
}

// AddInputs keeps every output off these paths. One that leads nowhere is left for whoever opens it.
func (c *Console) AddInputs(paths ...string) error {
	for _, path := range paths {
		if err := c.AddInput(nameOf(path), c.InfoOf(path)); err != nil {
			return err
		}
	}
	return nil
}

// startReading records an input that is about to be opened. It returns stdin for "-", and otherwise nil.
func (c *Console) startReading(ctx context.Context, path string) (stdin io.Reader, err error) {
	if err := cmp.Or(ctx.Err(), c.AddInputs(path)); err != nil || path != "-" {
		return nil, err
	}
	if show.IsTerminal(c.stdin) {
		c.Notef("reading from the terminal; end with Ctrl-D")
	}
	return c.stdin, nil
}

// Open opens a whole file, or stdin for "-", for package files. The console closes it.
func (c *Console) Open(ctx context.Context, path string) (file *files.File, err error) {
	stdin, err := c.startReading(ctx, path)
	switch {
	case err != nil:
	case path == "-":
		file, err = files.OpenReader(ctx, nameOf(path), stdin)
	default:
		file, err = files.Open(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	c.opened = append(c.opened, file)
	return file, c.AddInput(file.Name(), file.Infos()...)
}

// ReadStream calls read with a file, or stdin for "-", as it comes, and names that in an error.
func (c *Console) ReadStream(ctx context.Context, path string, read func(io.Reader) error) error {
	stream, err := c.startReading(ctx, path)
	if err != nil {
		return err
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // only read
		stream = file
	}
	return InFile(path, read(textio.Cancellable(ctx, stream)))
}

// Read is ReadStream for a reader that returns what it has read.
func Read[T any](ctx context.Context, c *Console, path string, read func(io.Reader) (T, error)) (value T, err error) {
	err = c.ReadStream(ctx, path, func(r io.Reader) error {
		value, err = read(r)
		return err
	})
	return value, err
}

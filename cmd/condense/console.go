package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/condense-go/condense/internal/input"
)

const bufferSize = 1 << 16

// console is a command's standard streams, and the files that it reads and writes.
// A failed write to stdout is remembered and fails the command, so printing returns no errors.
type console struct {
	stdin  io.Reader
	stdout *bufio.Writer
	stderr io.Writer
	// report is stdout, unless an output goes there.
	report *bufio.Writer
	ledger

	showProgress bool
	typed        bool // stdin is a terminal
	interrupted  sync.Once
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	buffered := bufio.NewWriterSize(harmless(stdout), bufferSize)
	return &console{
		stdin:        stdin,
		stdout:       buffered,
		stderr:       stderr,
		report:       buffered,
		ledger:       ledger{stdinInfo: infoOf(stdin), stdoutInfo: infoOf(stdout)},
		showProgress: isTerminal(stderr) && os.Getenv("TERM") != "dumb",
		typed:        isTerminal(stdin),
	}
}

// infoOf describes a stream that is a file of any kind, and otherwise returns nil.
func infoOf(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

func isTerminal(stream any) bool {
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// nameOf returns what messages call an input.
func nameOf(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

// startReading records an input that is about to be opened.
func (c *console) startReading(ctx context.Context, path string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if path == "-" && c.typed {
		c.notef("reading from the terminal; end with Ctrl-D")
	}
	return c.addInputs(path)
}

// open opens a file of arrays, or stdin for "-".
func (c *console) open(ctx context.Context, path string) (*input.File, error) {
	return c.openWith(ctx, input.Open, path)
}

func (c *console) openWith(ctx context.Context, open func(string, io.Reader) (*input.File, error), path string) (*input.File, error) {
	if err := c.startReading(ctx, path); err != nil {
		return nil, err
	}
	file, err := open(path, c.stdin)
	if err != nil {
		return nil, err
	}
	if err := c.addInputs(file.Paths()...); err != nil {
		_ = file.Close() // err says more
		return nil, err
	}
	return file, nil
}

// readStream calls read with a file, or with stdin for "-", and names that in
// an error. Reads end with ctx.
func (c *console) readStream(ctx context.Context, path string, read func(io.Reader) error) error {
	if err := c.startReading(ctx, path); err != nil {
		return err
	}
	stream := c.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // only read
		stream = file
	}
	return inFile(path, read(cancellable{ctx, stream}))
}

// inFile puts the name of a file before an error, if there is one.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", nameOf(path), err)
}

func (c *console) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.report, format, args...) // flush reports it
}

// stdoutError is a failed write to stdout.
type stdoutError struct{ error }

func (e stdoutError) Error() string { return "writing the output: " + e.error.Error() }

func (e stdoutError) Unwrap() error { return e.error }

// flush shows what was printed so far. It returns the first failed write.
func (c *console) flush() error {
	if err := c.stdout.Flush(); err != nil {
		return stdoutError{err}
	}
	_ = c.report.Flush() // if it is stderr, there is nowhere to report it
	return nil
}

// jsonLines returns an encoder that prints each value on one line.
func (c *console) jsonLines() *json.Encoder {
	encoder := json.NewEncoder(c.report)
	encoder.SetEscapeHTML(false)
	return encoder
}

func (c *console) printJSON(value any) error {
	encoder := c.jsonLines()
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// notef writes a message to stderr.
func (c *console) notef(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	_, _ = fmt.Fprintf(c.stderr, "condense: %s\n", strings.Join(lines, "\n  ")) // nowhere to report it
}

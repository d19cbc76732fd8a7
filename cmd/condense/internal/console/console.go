// Package console is a command's standard streams, and the files that it reads and writes.
package console

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/wholefile"
)

// Console prints without returning errors: a failed write to stdout is remembered, and fails the command.
type Console struct {
	// The ledger has stdout, and decides where every output goes.
	wholefile.Ledger
	Stderr io.Writer

	stdin  io.Reader
	stdout *bufio.Writer
	// report is stdout, unless an output goes there.
	report *bufio.Writer

	opened []*files.File

	showProgress bool
	interrupted  sync.Once
	// screen guards stderr, on which the meter's bar may stand.
	screen sync.Mutex
	meter  *Meter
}

// New returns the console of these streams.
func New(stdin io.Reader, stdout, stderr io.Writer) *Console {
	buffered := bufio.NewWriterSize(show.Harmless(stdout), 1<<16)
	return &Console{
		Ledger: wholefile.Ledger{
			Stdout: buffered, StdinInfo: input.InfoOf(stdin), StdoutInfo: input.InfoOf(stdout), Filter: show.Harmless,
		},
		Stderr: stderr, stdin: stdin, stdout: buffered, report: buffered,
		showProgress: show.IsTerminal(stderr) && os.Getenv("TERM") != "dumb",
	}
}

// Printf adds to the report.
func (c *Console) Printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.report, format, args...) // Flush reports it
}

// PrintTable adds a table to the report.
func (c *Console) PrintTable(t *show.Table) { c.Printf("%s", t) }

// JSONLines returns an encoder that prints each value on one line.
func (c *Console) JSONLines() *json.Encoder {
	encoder := json.NewEncoder(c.report)
	encoder.SetEscapeHTML(false)
	return encoder
}

// PrintJSON prints a value as the report.
func (c *Console) PrintJSON(value any) error {
	encoder := c.JSONLines()
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// stdoutError is a failed write to stdout.
type stdoutError struct{ error }

func (e stdoutError) Error() string { return "writing the output: " + e.error.Error() }

func (e stdoutError) Unwrap() error { return e.error }

// Flush shows what was printed so far. It returns the first failed write.
func (c *Console) Flush() error {
	if err := c.stdout.Flush(); err != nil {
		return stdoutError{err}
	}
	_ = c.report.Flush() // if it is stderr, there is nowhere to report it
	return nil
}

// IsClosedPipe reports whether stdout's reader has gone, as head does when it has enough.
func IsClosedPipe(err error) bool {
	failure, ok := errors.AsType[stdoutError](err)
	return ok && errors.Is(failure, syscall.EPIPE)
}

// Notef writes a message to stderr, in place of any progress bar.
func (c *Console) Notef(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i := range lines {
		lines[i] = show.Printable(lines[i])
	}
	c.screen.Lock()
	defer c.screen.Unlock()
	c.meter.erase()
	_, _ = fmt.Fprintf(c.Stderr, "condense: %s\n", strings.Join(lines, "\n  ")) // nowhere to report it
}

// Note writes an error or warning to stderr, with its hint.
func (c *Console) Note(err error) { c.Notef("%s", Message(err)) }

// NoteInterrupt says once that the command was stopped.
func (c *Console) NoteInterrupt() { c.interrupted.Do(func() { c.Notef("interrupted") }) }

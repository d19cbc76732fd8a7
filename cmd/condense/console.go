package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/condense-go/condense/internal/input"
)

// console is a command's standard streams. A failed write to stdout is
// remembered and fails the command, so printing returns no errors.
type console struct {
	stdin  io.Reader
	stdout *bufio.Writer
	stderr io.Writer

	showProgress bool
	typed        bool // stdin is a terminal
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	return &console{
		stdin:        stdin,
		stdout:       bufio.NewWriterSize(stdout, 1<<16),
		stderr:       stderr,
		showProgress: isTerminal(stderr) && os.Getenv("TERM") != "dumb",
		typed:        isTerminal(stdin),
	}
}

func isTerminal(stream any) bool {
	if waiting, ok := stream.(*waitingReader); ok {
		stream = waiting.file
	}
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// open opens a file of arrays, or stdin for "-". Waiting on a pipe ends with ctx.
func (c *console) open(ctx context.Context, path string) (*input.File, error) {
	return c.openWith(ctx, input.Open, path)
}

func (c *console) openWith(ctx context.Context, open func(string, io.Reader) (*input.File, error), path string) (*input.File, error) {
	if path == "-" && c.typed {
		c.notef("reading from the terminal; end with Ctrl-D")
	}
	return await(ctx, func() (*input.File, error) { return open(path, c.stdin) })
}

func (c *console) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.stdout, format, args...) // flush reports it
}

// flush shows what was printed so far. It returns the first failed write.
func (c *console) flush() error {
	if err := c.stdout.Flush(); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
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

// printable escapes whatever in a user's text a terminal would obey.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

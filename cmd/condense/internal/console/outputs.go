package console

import (
	"bufio"
	"cmp"
	"context"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/wholefile"
)

// AddOutput decides where an output goes. If that is stdout, the report moves to stderr.
func (c *Console) AddOutput(path string) (*wholefile.Output, error) {
	o, err := c.Ledger.AddOutput(path)
	if err == nil && o.IsStdout {
		c.report = bufio.NewWriter(c.Stderr)
	}
	return o, err
}

// AddOptionalOutput is AddOutput for a flag that may not be given. It then returns nil.
func (c *Console) AddOptionalOutput(path string) (*wholefile.Output, error) {
	if path == "" {
		return nil, nil
	}
	return c.AddOutput(path)
}

// NoteExtension says so if an output's extension names another format than it gets.
func (c *Console) NoteExtension(path string, written *format.Format) {
	if written.IsMisnamed(path) {
		c.Notef("%s is written as %s, not as .%s", path, written.Description, format.Extension(path))
	}
}

// Commit puts all the files that were written in place, or none.
func (c *Console) Commit(ctx context.Context) error {
	if err := cmp.Or(c.Flush(), ctx.Err()); err != nil {
		return err
	}
	return c.Ledger.Commit()
}

// Discard ends a command: it closes its inputs, and removes what it has not committed.
func (c *Console) Discard() {
	for _, file := range c.opened {
		_ = file.Close() // only read
	}
	c.Ledger.Discard()
}

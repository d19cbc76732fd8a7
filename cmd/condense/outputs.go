package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/condense-go/condense/internal/wholefile"
)

// output is a place that a command may write to.
type output struct {
	path     string
	target   *wholefile.Target // nil for "-"
	isStdout bool
}

// isStream reports whether what is written cannot be taken back.
func (o *output) isStream() bool { return o.isStdout || o.target.IsStream() }

// inputFile is a file that a command reads.
type inputFile struct {
	name string
	info fs.FileInfo
}

// ledger knows every file that a command reads or writes, by identity. Whichever is named
// first, no output is an input or another output.
type ledger struct {
	stdinInfo, stdoutInfo fs.FileInfo // nil unless they are files
	inputs                []inputFile
	outputs               []*output
	batch                 wholefile.Batch
}

// overwriteError means that an output is an input.
type overwriteError struct{ output, input string }

func (e overwriteError) Error() string {
	return fmt.Sprintf("the output %s would overwrite the input %s; choose another name", e.output, e.input)
}

// addInput records a file that is read. A terminal or socket is left out, as it has two ends.
func (c *console) addInput(name string, info fs.FileInfo) error {
	if info == nil || info.Mode()&(fs.ModeCharDevice|fs.ModeSocket) != 0 {
		return nil
	}
	if c.stdoutInfo != nil && os.SameFile(info, c.stdoutInfo) {
		return fmt.Errorf("standard output is the input %s; redirect it to another file", name)
	}
	for _, o := range c.outputs {
		if o.target != nil && o.target.Is(info) {
			return overwriteError{o.path, name}
		}
	}
	c.inputs = append(c.inputs, inputFile{name, info})
	return nil
}

// addInputs is addInput for paths, of which "-" is stdin. One that leads nowhere is left for
// whoever opens it.
func (c *console) addInputs(paths ...string) error {
	for _, path := range paths {
		if err := c.addInput(nameOf(path), c.infoOfInput(path)); err != nil {
			return err
		}
	}
	return nil
}

// infoOfInput returns nil if the path leads to no file.
func (c *console) infoOfInput(path string) fs.FileInfo {
	if path == "-" {
		return c.stdinInfo
	}
	info, _ := os.Stat(path)
	return info
}

// addOutput decides, before any long work, where an output goes and whether it can. "-" is
// stdout. If an output is stdout, the report moves to stderr.
func (c *console) addOutput(path string) (*output, error) {
	o := &output{path: path, isStdout: path == "-"}
	if path != "-" {
		target, err := wholefile.Resolve(path)
		if err != nil {
			return nil, err
		}
		o.target, o.isStdout = target, target.IsStdout(c.stdoutInfo)
		if err := c.checkTarget(o); err != nil {
			return nil, err
		}
	}
	for _, other := range c.outputs {
		if o.isStdout && other.isStdout || o.target != nil && other.target != nil && o.target.Clashes(other.target) {
			return nil, fmt.Errorf("the outputs %s and %s are the same file; choose another name", other.path, path)
		}
	}
	if o.isStdout {
		c.report = bufio.NewWriter(c.stderr)
	}
	c.outputs = append(c.outputs, o)
	return o, nil
}

// addOptionalOutput is addOutput for a flag that may not be given. It then returns nil.
func (c *console) addOptionalOutput(path string) (*output, error) {
	if path == "" {
		return nil, nil
	}
	return c.addOutput(path)
}

func (c *console) checkTarget(o *output) error {
	for _, input := range c.inputs {
		if o.target.Is(input.info) {
			return overwriteError{o.path, input.name}
		}
	}
	// A file on stdin counts even if the command does not read it: the caller may yet.
	if o.target.Is(c.stdinInfo) && c.stdinInfo.Mode().IsRegular() && !o.isStdout {
		return overwriteError{o.path, nameOf("-")}
	}
	if o.isStdout {
		return nil
	}
	return o.target.Check()
}

// write gives an output what fill writes. A file takes its place only at commit.
func (c *console) write(o *output, fill func(io.Writer) error) error {
	if o.isStdout {
		return fill(c.stdout)
	}
	file, err := c.batch.Create(o.target)
	if err != nil {
		return err
	}
	return wholefile.Buffered(harmless(file), fill)
}

// writeAnywhere is write for a format that is not written in order. A stream gets it by way of
// a temporary file.
func (c *console) writeAnywhere(o *output, fill func(io.WriterAt) error) error {
	if !o.isStdout && o.target.TakesAnyOrder() {
		file, err := c.batch.Create(o.target)
		if err != nil {
			return err
		}
		return fill(file)
	}
	scratch, discard, err := wholefile.Scratch()
	if err != nil {
		return fmt.Errorf("writing %s by way of a temporary file: %w", o.path, err)
	}
	defer discard()
	if err := fill(scratch); err != nil {
		return err
	}
	return c.write(o, func(w io.Writer) error {
		_, err := io.Copy(w, scratch)
		return err
	})
}

// commit puts all the files that were written in place, or none.
func (c *console) commit(ctx context.Context) error {
	if err := c.flush(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.batch.Commit()
}

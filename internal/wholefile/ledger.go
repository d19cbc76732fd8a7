package wholefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Ledger knows every file that a job reads or writes, by identity. Whichever is named first, no
// output is an input or another output. The zero Ledger is ready; defer its Discard.
type Ledger struct {
	// Stdout, if it is set, takes the output "-" and any other that is standard output.
	Stdout io.Writer
	// StdinInfo and StdoutInfo describe those streams, if they are files of any kind.
	StdinInfo, StdoutInfo fs.FileInfo
	// Filter, if it is set, stands before each other file that is written in order.
	Filter func(io.Writer) io.Writer

	inputs  []input
	outputs []*Output
	Batch
}

type input struct {
	name string
	info fs.FileInfo
}

// Output is a place that a job may write to.
type Output struct {
	Path     string
	IsStdout bool
	target   *Target // nil for "-"
}

// IsStream reports whether what is written cannot be taken back.
func (o *Output) IsStream() bool { return o.IsStdout || o.target.IsStream() }

func (o *Output) clashes(other *Output) bool {
	return o.IsStdout && other.IsStdout || o.target != nil && other.target != nil && o.target.Clashes(other.target)
}

// OverwriteError means that an output is an input.
type OverwriteError struct{ Output, Input string }

func (e OverwriteError) Error() string {
	return fmt.Sprintf("the output %s would overwrite the input %s; choose another name", e.Output, e.Input)
}

// AddInput records the files of one input: itself, and then any shards. A terminal or socket is left
// out, as it has two ends.
func (l *Ledger) AddInput(whole string, infos ...fs.FileInfo) error {
	for i, info := range infos {
		if info == nil || info.Mode()&(fs.ModeCharDevice|fs.ModeSocket) != 0 {
			continue
		}
		name := whole
		if i > 0 {
			name = fmt.Sprintf("%s, a shard of %s", info.Name(), whole)
		}
		if sameFile(info, l.StdoutInfo) {
			return fmt.Errorf("standard output is the input %s; redirect it to another file", name)
		}
		for _, o := range l.outputs {
			if o.target != nil && o.target.Is(info) {
				return OverwriteError{o.Path, name}
			}
		}
		l.inputs = append(l.inputs, input{name, info})
	}
	return nil
}

// AddOutput decides, before any long work, where an output goes and whether it can.
func (l *Ledger) AddOutput(path string) (*Output, error) {
	o := &Output{Path: path, IsStdout: path == "-" && l.Stdout != nil}
	if !o.IsStdout {
		target, err := Resolve(path)
		if err != nil {
			return nil, err
		}
		o.target, o.IsStdout = target, l.Stdout != nil && target.IsStdout(l.StdoutInfo)
		if err := l.checkTarget(o); err != nil {
			return nil, err
		}
	}
	for _, other := range l.outputs {
		if o.clashes(other) {
			return nil, fmt.Errorf("the outputs %s and %s are the same file; choose another name", other.Path, path)
		}
	}
	l.outputs = append(l.outputs, o)
	return o, nil
}

func (l *Ledger) checkTarget(o *Output) error {
	for _, input := range l.inputs {
		if o.target.Is(input.info) {
			return OverwriteError{o.Path, input.name}
		}
	}
	if o.IsStdout {
		return nil
	}
	// A file on stdin counts even if the job does not read it: the caller may yet.
	if o.target.Is(l.StdinInfo) && l.StdinInfo.Mode().IsRegular() {
		return OverwriteError{o.Path, "stdin"}
	}
	return o.target.Check()
}

// AddOutputInside is AddOutput for a name within a folder, which ends in a separator and may be new.
// No symbolic link may lead the name out of the folder.
func (l *Ledger) AddOutputInside(folder, name string) (*Output, error) {
	if err := staysInside(folder, name); err != nil {
		return nil, err
	}
	path := folder + filepath.Clean(name)
	dir, _ := filepath.Split(path)
	if err := l.MakeFolder(dir); err != nil {
		return nil, err
	}
	return l.AddOutput(path)
}

func staysInside(folder, name string) error {
	root, err := os.OpenRoot(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("a sharded model needs a folder, or a name that ends in .safetensors to merge it: %w", err)
	}
	defer func() { _ = root.Close() }() // only read
	if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%.200q cannot be written inside %s: %w", name, folder, err)
	}
	return nil
}

// LeadsToStream reports whether a path is that of a descriptor, pipe or device, and so of no folder.
func (l *Ledger) LeadsToStream(path string) bool {
	target, err := Resolve(path)
	return path == "-" && l.Stdout != nil || err == nil && target.IsStream()
}

// Write gives an output what fill writes. A file takes its place only at Commit.
func (l *Ledger) Write(o *Output, fill func(io.Writer) error) error {
	if o.IsStdout {
		return fill(l.Stdout)
	}
	file, err := l.Create(o.target)
	if err != nil {
		return err
	}
	if l.Filter != nil {
		return buffered(l.Filter(file), fill)
	}
	return buffered(file, fill)
}

// buffered reports any write that failed, even one that fill ignored.
func buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	fillErr := fill(buffer)
	return cmp.Or(buffer.Flush(), fillErr)
}

// WriteAnywhere is Write for a format that is not written in order. A stream gets it by way of
// a temporary file.
func (l *Ledger) WriteAnywhere(o *Output, fill func(io.WriterAt) error) error {
	if !o.IsStdout && o.target.TakesAnyOrder() {
		file, err := l.Create(o.target)
		if err != nil {
			return err
		}
		return fill(file)
	}
	scratch, discard, err := Scratch()
	if err != nil {
		return fmt.Errorf("writing %s by way of a temporary file: %w", o.Path, err)
	}
	defer discard()
	if err := fill(scratch); err != nil {
		return err
	}
	return l.Write(o, func(w io.Writer) error {
		_, err := io.Copy(w, scratch)
		return err
	})
}

// Write replaces the one file at path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	var l Ledger
	defer l.Discard()
	o, err := l.AddOutput(path)
	if err != nil {
		return err
	}
	if err := l.Write(o, fill); err != nil {
		return err
	}
	return l.Commit()
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/wholefile"
)

type unpackCommand struct {
	File   string `arg:"" name:"in" help:"A file from \"condense pack\". \"-\" reads stdin."`
	Output string `single:"" short:"o" required:"" placeholder:"OUT" help:"The file to write, or the folder for a sharded model. \"-\" writes stdout."`
}

func (*unpackCommand) Help() string {
	return `Restores names, shapes, types, metadata and shards, with the packed weights' approximate values. The format is the original one, unless OUT ends in .safetensors, .npz or .npy.

Examples:

	condense unpack packed.safetensors -o model.safetensors
	condense unpack packed-shards.safetensors -o model-folder
	condense unpack packed.safetensors -o weights.npz`
}

var formatsByExtension = map[string]packfile.Format{".safetensors": packfile.Safetensors, ".npz": packfile.NPZ, ".npy": packfile.NPY}

func (cmd *unpackCommand) Run(ctx context.Context, c *console) error {
	file, err := c.open(ctx, cmd.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	container, err := file.Packed()
	if err != nil {
		return err
	}
	var stored int64
	for _, t := range container.Tensors {
		stored += t.Size
	}
	r := &restorer{ctx: ctx, name: file.Name(), file: container, bar: c.startProgress("unpacking", stored)}
	defer r.bar.done()

	format, named := formatsByExtension[strings.ToLower(filepath.Ext(cmd.Output))]
	if !named {
		format = container.Format
	}
	if format == packfile.Sharded && !leadsToStream(cmd.Output) {
		err = r.writeShards(c, cmd.Output)
	} else {
		err = r.writeFile(c, cmd.Output, format)
	}
	if err != nil {
		return err
	}
	return c.commit(ctx)
}

// leadsToStream reports whether a path is that of a descriptor, pipe or device, which cannot be a folder.
func leadsToStream(path string) bool {
	target, err := wholefile.Resolve(path)
	return path == "-" || err == nil && target.IsStream()
}

// writeFile writes all the tensors to one output. Shards are merged.
func (r *restorer) writeFile(c *console, path string, format packfile.Format) error {
	out, err := c.addOutput(path)
	if err != nil {
		return err
	}
	fill, written := r.writeOneSafetensors, asSafetensors
	switch format {
	case packfile.NPZ:
		fill, written = r.writeNPZ, asNPZ
	case packfile.NPY:
		fill, written = r.writeOnlyNPY, asNPY
	}
	c.noteExtension(path, written)
	if out.isStream() { // check everything first, since a stream cannot be taken back
		if err := verifyTensors(r.ctx, r.file); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return c.write(out, fill)
}

// writeShards writes the shards and, last, their index. The path is that of their
// folder, or of the index.
func (r *restorer) writeShards(c *console, path string) error {
	folder, index := path+string(filepath.Separator), r.file.Index.FileName()
	switch {
	case path == "":
		return errors.New("the output's name is empty")
	case strings.EqualFold(filepath.Ext(path), ".json"):
		folder, index = filepath.Split(path)
	default:
		c.noteExtension(path, asShards)
	}
	outputs := make([]*output, len(r.file.Parts)+1)
	for i := range outputs {
		name := index
		if i < len(r.file.Parts) {
			name = r.file.Parts[i].Name
		}
		var err error
		outputs[i], err = c.addOutputInside(cmp.Or(folder, "./"), name)
		if err != nil {
			return err
		}
	}

	members := make([][]*packfile.Tensor, len(r.file.Parts))
	for i := range r.file.Tensors {
		t := &r.file.Tensors[i]
		members[t.Part] = append(members[t.Part], t)
	}
	for i, part := range r.file.Parts {
		if err := c.write(outputs[i], func(w io.Writer) error { return r.writeSafetensors(w, members[i], part.Metadata) }); err != nil {
			return err
		}
	}
	return c.write(outputs[len(r.file.Parts)], func(w io.Writer) error {
		_, err := io.WriteString(w, r.file.Index.Text)
		return err
	})
}

// addOutputInside is addOutput for a name within a folder, which ends in a separator and may be new.
func (c *console) addOutputInside(folder, name string) (*output, error) {
	if err := staysInside(folder, name); err != nil {
		return nil, err
	}
	path := folder + filepath.Clean(name)
	dir, _ := filepath.Split(path)
	if err := c.batch.MakeFolder(dir); err != nil {
		return nil, err
	}
	return c.addOutput(path)
}

// staysInside refuses a name that a symbolic link leads out of folder.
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

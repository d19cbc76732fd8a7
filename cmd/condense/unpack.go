package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/wholefile"
)

type unpackCommand struct {
	File   string `arg:"" name:"in" help:"A file from \"condense pack\". \"-\" reads stdin."`
	Output string `short:"o" required:"" placeholder:"OUT" help:"The file to write, or the folder for a sharded model. \"-\" writes stdout."`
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
	if format == packfile.Sharded && cmd.Output != "-" {
		return r.writeShards(file, cmd.Output)
	}
	fill := r.writeOneSafetensors
	switch format {
	case packfile.NPZ:
		fill = r.writeNPZ
	case packfile.NPY:
		fill = r.writeOnlyNPY
	}
	if cmd.Output == "-" {
		return r.writeStream(c.stdout, fill)
	}
	if err := refuseOverwrite(file, cmd.Output); err != nil {
		return err
	}
	return wholefile.Write(cmd.Output, fill)
}

// writeStream checks everything first, since a stream cannot be taken back.
func (r *restorer) writeStream(w io.Writer, fill func(io.Writer) error) error {
	if err := verifyTensors(r.ctx, r.file); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return fill(w)
}

// writeShards writes the shards and, last, their index. The output is their
// folder, or the index's path.
func (r *restorer) writeShards(source *input.File, output string) (err error) {
	folder, index := output, r.file.Index.Name
	if strings.EqualFold(filepath.Ext(output), ".json") {
		folder, index = filepath.Dir(output), filepath.Base(output)
	}
	var batch wholefile.Batch
	var made []string
	defer func() {
		batch.Discard()
		if err != nil {
			for _, dir := range slices.Backward(made) {
				_ = os.Remove(dir) // err says more
			}
		}
	}()
	stage := func(name string, fill func(io.Writer) error) error {
		path := filepath.Join(folder, name)
		if err := errors.Join(refuseOverwrite(source, path), staysInside(folder, name)); err != nil {
			return err
		}
		if err := makeFolder(filepath.Dir(path), &made); err != nil {
			return err
		}
		return batch.Write(path, fill)
	}

	members := make([][]*packfile.Tensor, len(r.file.Parts))
	for i := range r.file.Tensors {
		t := &r.file.Tensors[i]
		members[t.Part] = append(members[t.Part], t)
	}
	for i, part := range r.file.Parts {
		if err := stage(part.Name, func(w io.Writer) error { return r.writeSafetensors(w, members[i], part.Metadata) }); err != nil {
			return err
		}
	}
	err = stage(index, func(w io.Writer) error {
		_, err := io.WriteString(w, r.file.Index.Text)
		return err
	})
	if err != nil {
		return err
	}
	return batch.Commit()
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

// makeFolder is os.MkdirAll that records the folders that it makes.
func makeFolder(path string, made *[]string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := makeFolder(filepath.Dir(path), made); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*made = append(*made, path)
	return nil
}

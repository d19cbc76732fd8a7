package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/packfile"
)

// leastPacked is the size below which a table costs more than it is worth.
const leastPacked = 2048

// unnamedTensor is the name under which the array of a .npy file is stored.
const unnamedTensor = "array"

// packJob is the packing of one model.
type packJob struct {
	cmd      *packCommand
	manifest *packfile.Manifest
	tensors  []*packTensor // in the manifest's order
}

// packTensor is one tensor's way through the job.
type packTensor struct {
	name       string
	array      *input.Array
	importance *input.Array
	reason     string // why it is copied; empty if it is to be packed
	recipe     recipe

	size          int64 // in the output
	relativeError float64
}

// recipe is what may differ between the tensors of a job. Without scales, block is 0.
type recipe struct{ bits, block int }

func newPackJob(cmd *packCommand, file *input.File) (*packJob, error) {
	job := &packJob{cmd: cmd, manifest: file.Manifest()}
	switch {
	case job.manifest.Format == "":
		return nil, fmt.Errorf("%s: plain numbers have no shape to pack; give a .safetensors, .npz or .npy file", file.Name())
	case file.IsPacked():
		return nil, fmt.Errorf(`%s: is already packed; pack the original, or run "condense unpack" first`, file.Name())
	case job.manifest.Format == packfile.NPY:
		job.manifest.Tensors[0].Name = unnamedTensor
	}
	common := recipe{defaultPackBits, defaultPackBlock}
	if cmd.Bits != nil {
		common.bits = *cmd.Bits
	}
	if cmd.Block != nil {
		common.block = *cmd.Block
	} else if cmd.OneTable || cmd.RowTables != nil {
		common.block = 0
	}
	for i, array := range file.Arrays() {
		job.tensors = append(job.tensors, &packTensor{name: job.manifest.Tensors[i].Name, array: array, reason: reasonToCopy(array), recipe: common})
	}
	for _, pattern := range cmd.Keep {
		if err := job.keep(pattern); err != nil {
			return nil, fmt.Errorf("--keep %q: %w", pattern, err)
		}
	}
	return job, nil
}

func reasonToCopy(array *input.Array) string {
	switch {
	case !array.Type.IsFloat():
		return "type " + array.Type.String()
	case len(array.Shape) == 1:
		return "one-dimensional"
	case array.Len() < leastPacked:
		return "under " + formatCount(leastPacked) + " weights"
	}
	return ""
}

// keep marks the tensors that match a shell pattern, in which * also matches /.
// A pattern that matches nothing is a mistake that would cost precision unseen.
func (job *packJob) keep(pattern string) error {
	flat := strings.NewReplacer("/", "\x00").Replace
	used := false
	for _, t := range job.tensors {
		if matches, _ := path.Match(flat(pattern), flat(t.name)); matches || pattern == t.name {
			t.reason, used = "matches --keep", true
		}
	}
	if used {
		return nil
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return err
	}
	return errors.New(`matches no tensor; it is a shell pattern for the whole name, such as '*embed*', and "condense inspect" lists the names`)
}

// findImportance pairs tensors with those of the same name in file, or the only
// one that is packed with a .npy file or plain array.
func (job *packJob) findImportance(file *input.File) error {
	byName := map[string]*input.Array{}
	for _, array := range file.Arrays() {
		byName[array.Name] = array
	}
	candidates := job.toPack()
	if unnamed := byName[""]; unnamed != nil && len(candidates) == 1 {
		byName[candidates[0].name] = unnamed
	}
	used := false
	for _, t := range candidates {
		if t.importance = byName[t.name]; t.importance == nil {
			continue
		}
		used = true
		if err := t.importance.Check(); err != nil {
			return err
		}
		columns := t.array.Len() / t.array.Shape[0]
		if n := t.importance.Len(); !slices.Equal(t.importance.Shape, t.array.Shape) && n != columns && (n != t.array.Len() || len(t.importance.Shape) > 1) {
			return fmt.Errorf("%s: must be an array of shape %v, or of a value for each of %d columns", t.importance, t.array.Shape, columns)
		}
	}
	if !used {
		return fmt.Errorf("%s: holds no importance for any tensor that is packed; their names must be the same", file.Name())
	}
	return nil
}

func (job *packJob) toPack() []*packTensor {
	return slices.DeleteFunc(slices.Clone(job.tensors), func(t *packTensor) bool { return t.reason != "" })
}

// write packs or copies every tensor into out, and returns the size of the file.
func (job *packJob) write(ctx context.Context, c *console, out io.WriterAt) (int64, error) {
	container, err := packfile.NewWriter(out, job.manifest)
	if err != nil {
		return 0, err
	}
	var ordered []*packTensor
	for _, i := range container.Order() {
		ordered = append(ordered, job.tensors[i])
	}
	bar := c.startProgress("packing", countWeights(ordered))
	defer bar.done()

	next := 0
	err = eachInOrder(ctx, ordered, threadCount(job.cmd.Threads), job.pack, func(t *packTensor, data []byte) error {
		entry := &job.manifest.Tensors[container.Order()[next]]
		next++
		form, stored := packfile.Packed, io.Reader(bytes.NewReader(data))
		if t.reason != "" {
			original, err := t.array.OpenBytes()
			if err != nil {
				return err
			}
			form, stored = entry.Form, original
		}
		err := container.Put(form, cancellable{ctx, stored})
		t.size = entry.Size
		bar.add(t.array.Len())
		return err
	})
	if err != nil {
		return 0, err
	}
	return container.Finish()
}

func countWeights(tensors []*packTensor) int64 {
	var n int64
	for _, t := range tensors {
		n += t.array.Len()
	}
	return n
}

package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/wholefile"
)

// UnpackSettings steer unpacking. The zero value restores the original format.
type UnpackSettings struct {
	// Format is "safetensors", "npz" or "npy", or "sharded" for a model that was. In one file, shards are merged.
	Format string `json:"format,omitempty"`
	// VerifyFirst checks every checksum before it writes anything, for a stream that cannot be
	// taken back. Otherwise each tensor is checked as it is written.
	VerifyFirst bool           `json:"verify_first,omitempty"`
	Progress    func(Progress) `json:"-"`
	// Warn is told of the files of a packed folder that were left out.
	Warn func(error) `json:"-"`
}

// Unpack restores the packed file at one path to another: names, shapes, types, metadata and shards,
// with the packed weights' approximate values. Unless the settings name a format, [File.UnpackedFormat]
// chooses it. The output is written whole or not at all, and never over the input.
//
// If the output is a folder or ends in a separator, the model goes into it, as do the other files of
// a packed folder.
func Unpack(ctx context.Context, packed, output string, s UnpackSettings) error {
	f, err := Open(ctx, packed)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // only read
	return f.UnpackTo(ctx, output, s)
}

// UnpackTo is [Unpack] for a file that is open.
func (f *File) UnpackTo(ctx context.Context, output string, s UnpackSettings) error {
	implied, err := f.UnpackedFormat(output)
	if err != nil {
		return err
	}
	s.Format = cmp.Or(s.Format, implied)
	var ledger wholefile.Ledger
	defer ledger.Discard()
	if s.Format == format.Sharded.Name && !ledger.LeadsToStream(output) {
		return f.UnpackShards(ctx, output, s)
	}
	if err := ledger.AddInput(f.Name(), f.Infos()...); err != nil {
		return err
	}
	var out *wholefile.Output
	if wholefile.IsFolder(output) {
		out, err = f.addInFolder(ctx, &ledger, output, f.stem()+"."+s.Format, s.Warn)
	} else {
		out, err = ledger.AddOutput(output)
	}
	if err != nil {
		return err
	}
	s.VerifyFirst = s.VerifyFirst || out.IsStream()
	if err := ledger.Write(out, func(w io.Writer) error { return f.Unpack(ctx, w, s) }); err != nil {
		return err
	}
	return ledger.Commit()
}

// UnpackedFormat returns the format that a packed file takes at a path: the one that its
// extension names, if that is .safetensors, .npz or .npy, and otherwise the original one.
func (f *File) UnpackedFormat(path string) (string, error) {
	container, err := f.container()
	if err != nil {
		return "", err
	}
	if asked := format.AskedBy(path); asked != nil && !wholefile.IsFolder(path) {
		return asked.Name, nil
	}
	return container.Format, nil
}

func (f *File) container() (*packfile.File, error) {
	in, err := f.arrays()
	if err != nil {
		return nil, err
	}
	return in.Packed()
}

// Unpack writes all the tensors of a packed file to w, as one file.
func (f *File) Unpack(ctx context.Context, w io.Writer, s UnpackSettings) error {
	r, err := newRestorer(ctx, f, s)
	if err != nil {
		return err
	}
	to := format.OfArrays(cmp.Or(s.Format, r.file.Format))
	switch to {
	case nil:
		return badSetting("Format", "is %q, which names no format of arrays", s.Format)
	case format.Sharded:
		to = format.Safetensors
	}
	// A .safetensors file is aligned by the order of its tensors, which others need not have had.
	realigned := to == format.Safetensors && r.file.Format != to.Name
	var tensors []*packfile.Tensor
	for i, aligned := range packfile.AlignedOrder(r.file.Tensors) {
		if realigned {
			i = aligned
		}
		tensors = append(tensors, &r.file.Tensors[i])
	}
	return r.write(w, to, tensors, mergedMetadata(r.file.Parts))
}

// UnpackShards restores a sharded model: its shards under their own names and, last, their index, all
// or none. The path is that of their folder, which may be new, or if it ends in .json that of the index.
func (f *File) UnpackShards(ctx context.Context, path string, s UnpackSettings) error {
	r, err := newRestorer(ctx, f, s)
	if err != nil {
		return err
	}
	if r.file.Format != format.Sharded.Name {
		return fmt.Errorf("%s: was packed from one file, so it has no shards", f.Name())
	}
	var ledger wholefile.Ledger
	defer ledger.Discard()
	if err := ledger.AddInput(f.Name(), f.Infos()...); err != nil {
		return err
	}
	shards, index, err := addShards(&ledger, path, r.file)
	if err != nil {
		return err
	}
	if format.Extension(path) != "json" {
		if err := f.carryNeighbours(ctx, &ledger, path, s.Warn); err != nil {
			return err
		}
	}
	members := make([][]*packfile.Tensor, len(shards))
	for i := range r.file.Tensors {
		t := &r.file.Tensors[i]
		members[t.Part] = append(members[t.Part], t)
	}
	for i, part := range r.file.Parts {
		fill := func(w io.Writer) error { return r.write(w, format.Safetensors, members[i], part.Metadata) }
		if err := ledger.Write(shards[i], fill); err != nil {
			return err
		}
	}
	err = ledger.Write(index, func(w io.Writer) error {
		_, err := io.WriteString(w, r.file.Index.Text)
		return err
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return ledger.Commit()
}

// addShards decides where each shard and the index go.
func addShards(ledger *wholefile.Ledger, path string, file *packfile.File) (
	shards []*wholefile.Output, index *wholefile.Output, err error,
) {
	if path == "" {
		return nil, nil, errors.New("the output's name is empty")
	}
	folder, indexName := path+string(filepath.Separator), file.Index.FileName()
	if format.Extension(path) == "json" {
		folder, indexName = filepath.Split(path)
		folder = cmp.Or(folder, "./")
	}
	for _, part := range file.Parts {
		shard, err := ledger.AddOutputInside(folder, part.Name)
		if err != nil {
			return nil, nil, err
		}
		shards = append(shards, shard)
	}
	index, err = ledger.AddOutputInside(folder, indexName)
	return shards, index, err
}

package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/safetensors"
)

// loadShards lists the tensors of every shard that the index in src names.
// Where two shards hold a name, the index decides.
func (f *File) loadShards(src *source) error {
	index, err := safetensors.ReadIndex(src, src.Size())
	if err != nil {
		return err
	}
	if src.path == "" {
		return errors.New("a safetensors index must be given by its path, so that its shards can be found")
	}
	text, err := io.ReadAll(src.fromStart())
	if err != nil {
		return withoutPath(err)
	}
	f.origin.Index = packfile.NewIndex(filepath.Base(src.path), string(text))

	found := map[string]bool{}
	for _, name := range index.Shards() {
		shard, err := f.openShard(src.fsys, join(src.fsys, filepath.Dir(src.path), name))
		if err != nil {
			return fmt.Errorf("shard %.200q: %w", name, err)
		}
		f.origin.Parts = append(f.origin.Parts, packfile.Part{Name: name, Metadata: shard.Metadata})
		for _, tensor := range shard.Arrays {
			if home, listed := index[tensor.Name]; listed && home != name {
				continue
			}
			if found[tensor.Name] {
				return fmt.Errorf("tensor %.200q is in several shards and not in the index", tensor.Name)
			}
			found[tensor.Name] = true
			f.add(tensor)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(index)) {
		if !found[name] {
			return fmt.Errorf("tensor %.200q is not in its shard %.200q", name, index[name])
		}
	}
	return nil
}

// openShard follows symbolic links: Hugging Face's cache is made of them.
func (f *File) openShard(fsys fs.FS, path string) (format.Contents, error) {
	if info, err := fs.Stat(fsys, path); err == nil && !info.Mode().IsRegular() {
		return format.Contents{}, errors.New("is not a regular file")
	}
	shard, err := openSource(fsys, path)
	if err != nil {
		return format.Contents{}, err
	}
	f.sources = append(f.sources, shard)
	return format.Safetensors.Read(shard, shard.Size())
}

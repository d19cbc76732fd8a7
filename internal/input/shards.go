package input

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/safetensors"
)

// loadShards lists the tensors of every shard that the index in src names.
// Where two shards hold a name, the index decides.
func (f *File) loadShards(src *source) error {
	f.named = true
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
	f.origin.Format, f.origin.Index = packfile.Sharded, packfile.NewIndex(filepath.Base(src.path), string(text))

	found := map[string]bool{}
	for _, name := range index.Shards() {
		shard, header, err := f.openShard(filepath.Join(filepath.Dir(src.path), name))
		if err != nil {
			return fmt.Errorf("shard %.200q: %w", name, err)
		}
		f.origin.Parts = append(f.origin.Parts, packfile.Part{Name: name, Metadata: header.Metadata})
		for _, tensor := range header.Tensors {
			if home, listed := index[tensor.Name]; listed && home != name {
				continue
			}
			if found[tensor.Name] {
				return fmt.Errorf("tensor %.200q is in several shards and not in the index", tensor.Name)
			}
			found[tensor.Name] = true
			f.addTensor(shard, tensor)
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
func (f *File) openShard(path string) (*source, safetensors.Header, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, safetensors.Header{}, errors.New("is not a regular file")
	}
	shard, err := openSource(path)
	if err != nil {
		return nil, safetensors.Header{}, err
	}
	f.sources = append(f.sources, shard)
	header, err := safetensors.ReadHeader(shard, shard.Size())
	return shard, header, err
}

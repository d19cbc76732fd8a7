package safetensors

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
)

// Index maps each tensor of a sharded model to the name of its shard, a path
// that stays inside the index's folder.
type Index map[string]string

// ReadIndex reads a model.safetensors.index.json file of size bytes.
func ReadIndex(r io.ReaderAt, size int64) (Index, error) {
	if size > maxHeaderSize {
		return nil, fmt.Errorf("a JSON object of %d bytes is too large for a safetensors index", size)
	}
	var file struct {
		WeightMap Index `json:"weight_map"`
	}
	if err := json.NewDecoder(io.NewSectionReader(r, 0, size)).Decode(&file); err != nil {
		return nil, fmt.Errorf("invalid safetensors index: %w", plainJSONError(err))
	}
	if file.WeightMap == nil {
		return nil, errors.New(
			`a JSON object without "weight_map" is not a safetensors index; give numbers as a list, such as [1, 2]`)
	}
	for _, shard := range file.WeightMap.Shards() {
		if !filepath.IsLocal(shard) {
			return nil, fmt.Errorf("the shard name %.200q leads outside the index's folder", shard)
		}
	}
	return file.WeightMap, nil
}

// Shards returns the shards' names, sorted, each once.
func (index Index) Shards() []string {
	return slices.Compact(slices.Sorted(maps.Values(index)))
}

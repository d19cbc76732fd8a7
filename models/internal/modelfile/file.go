// Package modelfile reads and writes the file that every kind of model is
// stored in. docs/model-format.md specifies it.
package modelfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
)

const (
	// Magic starts every model file. Its first byte is not text, and its last
	// two do not survive a change of line ends.
	Magic = "\x89CNDM\x1a\r\n"
	// Version is the version of the format that Marshal writes.
	Version = 1
)

// File is a model of any kind.
type File struct {
	// Kind tells which package can run the model.
	Kind   string
	Labels []string
	// Attributes holds the settings that the kind needs, and how it was trained.
	Attributes map[string]string
	// Unconstrained holds, by name, the weights that are kept exactly.
	Unconstrained map[string][]float64
	Table         *Table
}

// Marshal returns the bytes of the file. Equal models give equal bytes.
func (f *File) Marshal() []byte {
	w := &writer{data: []byte(Magic)}
	w.number(Version)
	w.text(f.Kind)
	w.count(len(f.Labels))
	for _, label := range f.Labels {
		w.text(label)
	}
	writeMap(w, f.Attributes, w.text)
	writeMap(w, f.Unconstrained, w.floats)
	f.Table.write(w)
	return binary.LittleEndian.AppendUint32(w.data, crc32.ChecksumIEEE(w.data))
}

// Parse reads a file. The result shares no memory with data.
func Parse(data []byte) (*File, error) {
	body, ok := bytes.CutPrefix(data, []byte(Magic))
	if !ok {
		return nil, errors.New("not a condense model")
	}
	end := len(data) - crc32.Size
	if len(body) < crc32.Size || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errors.New("the model is damaged or cut short: its checksum is wrong")
	}
	r := &reader{data: data[len(Magic):end]}
	if version := r.number(math.MaxUint64); r.err == nil && version != Version {
		return nil, fmt.Errorf("the model has format version %d, and this release reads up to %d: update condense",
			version, Version)
	}
	f := &File{Kind: r.text()}
	for range r.count(8) {
		f.Labels = append(f.Labels, r.text())
	}
	f.Attributes = readMap(r, r.text)
	f.Unconstrained = readMap(r, r.floats)
	f.Table = readTable(r)
	if !r.check(len(r.data) == 0, "bytes follow its last feature") {
		return nil, fmt.Errorf("the model is malformed: %w", r.err)
	}
	return f, nil
}

func writeMap[V any](w *writer, m map[string]V, value func(V)) {
	w.count(len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		w.text(name)
		value(m[name])
	}
}

func readMap[V any](r *reader, value func() V) map[string]V {
	m := map[string]V{}
	for range r.count(16) {
		name := r.text()
		_, seen := m[name]
		r.check(!seen, "a name occurs twice")
		m[name] = value()
	}
	return m
}

// ErrZero is what a kind of model answers when it was neither trained nor loaded.
var ErrZero = errors.New("the model is empty: get one from Train or Load")

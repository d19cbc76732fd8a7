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

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/models/internal/section"
)

// Magic starts every model file.
const Magic = format.ModelMagic

// The versions of the format.
const (
	oneTableVersion = 1
	sectionsVersion = 2
)

// File is a model of any kind. It has either one sparse table and some unconstrained weights, which is
// version 1 of the format, or sections, which is version 2.
type File struct {
	// Kind tells which package can run the model.
	Kind   string
	Labels []string
	// Attributes holds the settings that the kind needs, and how it was trained.
	Attributes map[string]string

	// Unconstrained holds, by name, the weights that are kept exactly.
	Unconstrained map[string][]float64
	// Table is empty, with no columns, in a parsed file of version 2.
	Table *Table

	// Sections is nil in version 1.
	Sections map[string]section.Section
}

// Marshal returns the bytes of the file. Equal models give equal bytes.
func (f *File) Marshal() []byte {
	w := &writer{data: []byte(Magic)}
	version := oneTableVersion
	if f.Sections != nil {
		version = sectionsVersion
	}
	w.count(version)
	w.text(f.Kind)
	w.count(len(f.Labels))
	for _, label := range f.Labels {
		w.text(label)
	}
	writeMap(w, f.Attributes, w.text)
	if version == sectionsVersion {
		f.writeSections(w)
	} else {
		writeMap(w, f.Unconstrained, w.floats)
		f.Table.write(w)
	}
	return binary.LittleEndian.AppendUint32(w.data, crc32.ChecksumIEEE(w.data))
}

// Parse reads a file. Sections use data where it lies, which must then not change. A file of
// version 1 shares no memory with it.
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
	version := r.number(math.MaxUint64)
	if r.err == nil && version != oneTableVersion && version != sectionsVersion {
		return nil, fmt.Errorf("the model has format version %d, and this release reads up to %d: update condense",
			version, sectionsVersion)
	}
	f := &File{Kind: r.text()}
	for range r.count(8) {
		f.Labels = append(f.Labels, r.text())
	}
	f.Attributes = readMap(r, r.text)
	if version == sectionsVersion {
		f.Unconstrained, f.Table = map[string][]float64{}, &Table{}
		if err := f.readSections(r, end); err != nil {
			return nil, err
		}
	} else {
		f.Unconstrained = readMap(r, r.floats)
		f.Table = readTable(r)
	}
	if !r.check(len(r.data) == 0, "bytes follow its end") {
		return nil, fmt.Errorf("the model is malformed: %w", r.err)
	}
	return f, nil
}

// ExpectOneTable returns an error unless the file is of a kind, and in version 1.
func (f *File) ExpectOneTable(kind string) error {
	switch {
	case f.Kind != kind:
		return fmt.Errorf("the model is a %q, not a %s", f.Kind, kind)
	case f.Sections != nil:
		return fmt.Errorf("this release reads a %s only in format version 1: update condense", kind)
	}
	return nil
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

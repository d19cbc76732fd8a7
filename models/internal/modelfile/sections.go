package modelfile

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/condense-go/condense/models/internal/section"
)

// alignment is that of every section in a file, so that its words are aligned in a mapped one.
const alignment = 8

func padding(offset int) int { return -offset & (alignment - 1) }

// writeSections writes the directory, and then the sections in the order of their names.
func (f *File) writeSections(w *writer) {
	var bodies [][]byte
	writeMap(w, f.Sections, func(s section.Section) {
		bodies = append(bodies, s.Bytes())
		w.number(uint64(s.Type()))
		w.count(len(bodies[len(bodies)-1]))
	})
	for _, body := range bodies {
		w.data = append(w.data, make([]byte, padding(len(w.data)))...)
		w.data = append(w.data, body...)
	}
}

// readSections reads what is left of a file, whose checksum starts at byte end.
func (f *File) readSections(r *reader, end int) error {
	type entry struct {
		kind section.Type
		size uint64
	}
	directory := readMap(r, func() entry {
		return entry{section.Type(r.number(math.MaxUint64)), r.number(math.MaxInt64)}
	})
	f.Sections = map[string]section.Section{}
	for _, name := range slices.Sorted(maps.Keys(directory)) {
		r.take(uint64(padding(end - len(r.data))))
		body := r.take(directory[name].size)
		if r.err != nil {
			break
		}
		s, err := section.Parse(directory[name].kind, body)
		if errors.Is(err, section.ErrUnknownType) {
			return fmt.Errorf("the model's section %.100q %w", name, err)
		}
		if err != nil {
			return fmt.Errorf("the model is malformed: its section %.100q %w", name, err)
		}
		f.Sections[name] = s
	}
	return nil
}

// Get returns the section of a name, which a kind needs to be of type S.
func Get[S section.Section](f *File, name string) (S, error) {
	s, ok := f.Sections[name].(S)
	if !ok {
		return s, fmt.Errorf("the model is malformed: it has no section %q of type %v", name, s.Type())
	}
	return s, nil
}

// Nest stores another model's whole file, as a section of one string.
func (f *File) Nest(name string, model encoding.BinaryMarshaler) error {
	data, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	f.Sections[name], err = section.NewStrings([]string{string(data)})
	return err
}

// Nested returns the file that Nest stored, if the section is such a one.
func (f *File) Nested(name string) (data []byte, ok bool) {
	stored, ok := f.Sections[name].(*section.Strings)
	if !ok || stored.Len() != 1 {
		return nil, false
	}
	return stored.At(0), true
}

// Package section holds the parts of a model file of version 2: tables, packed tensors, floats and
// strings. docs/model-format.md specifies them.
//
// A section is its stored bytes, so a model that was trained answers as one that was loaded. It
// never changes, and any number of goroutines may read it. Whatever bytes [Parse] accepts, no
// method panics on an index that is in range.
package section

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Type says how a section's bytes are read.
type Type uint64

// The types, as a file numbers them.
const (
	TableType Type = 1 + iota
	PackedType
	FloatsType
	StringsType
)

func (t Type) String() string { return [...]string{"table", "packed", "floats", "strings"}[t-1] }

// Section is a [*Table], [*Packed], [*Floats] or [*Strings].
type Section interface {
	Type() Type
	// Bytes returns the stored form, which is read-only.
	Bytes() []byte
	// Shape is the rows and columns of a table, the dimensions of a tensor, or the number of strings.
	Shape() []int
}

// ErrUnknownType means that a later release wrote the section.
var ErrUnknownType = errors.New("has a type that this release does not know: update condense")

// Parse reads a section. The result uses data where it lies.
func Parse(t Type, data []byte) (Section, error) {
	switch t {
	case TableType:
		return parseTable(data)
	case PackedType:
		return parsePacked(data)
	case FloatsType:
		return parseFloats(data)
	case StringsType:
		return parseStrings(data)
	}
	return nil, ErrUnknownType
}

// stored gives a section its bytes.
type stored []byte

func (s stored) Bytes() []byte { return s }

var le = binary.LittleEndian

// wordSize is that of every number in a section's header.
const wordSize = 8

func appendWords(data []byte, words ...uint64) []byte {
	for _, word := range words {
		data = le.AppendUint64(data, word)
	}
	return data
}

// cursor reads a section from its start. After its first fault it returns zeros.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) check(ok bool, fault string) bool {
	if !ok && c.err == nil {
		c.err = errors.New(fault)
	}
	return c.err == nil
}

func (c *cursor) take(size uint64) []byte {
	if !c.check(size <= uint64(len(c.rest)), "ends early") {
		return nil
	}
	taken := c.rest[:size:size]
	c.rest = c.rest[size:]
	return taken
}

func (c *cursor) word() uint64 {
	if data := c.take(wordSize); data != nil {
		return le.Uint64(data)
	}
	return 0
}

func (c *cursor) upTo(limit int) int {
	word := c.word()
	if !c.check(word <= uint64(limit), "has a number that is out of range") {
		return 0
	}
	return int(word)
}

func (c *cursor) end() error {
	c.check(len(c.rest) == 0, "has bytes after its end")
	return c.err
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func notFinite(index int, v float64) error {
	return fmt.Errorf("cannot store value %d, which is %v", index, v)
}

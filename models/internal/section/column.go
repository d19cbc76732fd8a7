package section

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// maxLevels is that of a codebook of package quant.
const maxLevels = 1 << 16

// How a column is stored.
const (
	asFloat32 = iota
	asLevels
	asSymmetricLevels
)

// Column is a column to be stored in a table.
type Column struct {
	// Values has one for each key.
	Values []float64
	// Levels ascend, and each value is stored as the code of the nearest. Without any, it is a float32.
	Levels []float64
	// Symmetric makes the levels magnitudes, and adds a sign to each code.
	Symmetric bool
}

func (c Column) storage() uint64 {
	switch {
	case len(c.Levels) == 0:
		return asFloat32
	case c.Symmetric:
		return asSymmetricLevels
	}
	return asLevels
}

func (c Column) bits() int {
	switch c.storage() {
	case asFloat32:
		return 32
	case asSymmetricLevels:
		return 1 + bits.Len(uint(len(c.Levels)-1))
	}
	return bits.Len(uint(len(c.Levels) - 1))
}

func (c Column) hasSoundLevels() bool {
	for i, level := range c.Levels {
		if !isFinite(level) || i > 0 && level <= c.Levels[i-1] || c.Symmetric && level < 0 {
			return false
		}
	}
	return len(c.Levels) <= maxLevels
}

func (c Column) validate(rows int) error {
	switch {
	case len(c.Values) != rows:
		return fmt.Errorf("has %d values for %d keys", len(c.Values), rows)
	case !c.hasSoundLevels():
		return errors.New("its levels must be at most 65,536 finite numbers that ascend, from 0 if symmetric")
	}
	for i, v := range c.Values {
		if !isFinite(v) || c.storage() == asFloat32 && math.Abs(v) > math.MaxFloat32 {
			return notFinite(i, v)
		}
	}
	return nil
}

func (c Column) appendHeader(data []byte) []byte {
	data = appendWords(data, c.storage(), uint64(len(c.Levels)))
	for _, level := range c.Levels {
		data = appendWords(data, math.Float64bits(level))
	}
	return data
}

// put stores the values in an order, from a bit on and a stride apart. It fetches a batch of them in a loop of its own,
// in which the cache misses overlap.
func (c Column) put(rows fields, at, stride uint64, order []int32) {
	var batch [256]float64
	for indexes := range slices.Chunk(order, len(batch)) {
		for i, index := range indexes {
			batch[i] = c.Values[index]
		}
		for _, v := range batch[:len(indexes)] {
			rows.put(at, c.encode(v))
			at += stride
		}
	}
}

func (c Column) encode(v float64) uint64 {
	switch c.storage() {
	case asFloat32:
		return uint64(math.Float32bits(float32(v)))
	case asSymmetricLevels:
		return c.nearest(math.Abs(v))<<1 | math.Float64bits(v)>>63
	}
	return c.nearest(v)
}

// nearest returns the index of the level nearest to v, the lower on a tie.
func (c Column) nearest(v float64) uint64 {
	at, _ := slices.BinarySearch(c.Levels, v)
	if at == len(c.Levels) || at > 0 && v-c.Levels[at-1] <= c.Levels[at]-v {
		at--
	}
	return uint64(at)
}

// column is a column of a stored table.
type column struct {
	offset uint64 // of its bits in a row
	bits   int
	values []float64 // of every code; nil for float32
}

func readColumn(c *cursor) column {
	storage, count := c.upTo(asSymmetricLevels), c.upTo(maxLevels)
	spec := Column{Symmetric: storage == asSymmetricLevels}
	for word := range slices.Chunk(c.take(uint64(count)*wordSize), wordSize) {
		spec.Levels = append(spec.Levels, math.Float64frombits(le.Uint64(word)))
	}
	isSound := spec.storage() == uint64(storage) && spec.hasSoundLevels()
	if !c.check(isSound, "has a column whose levels are not sound") || storage == asFloat32 {
		return column{bits: spec.bits()}
	}
	// A code past the levels stands for the last, so that no row needs checking.
	values := make([]float64, 1<<spec.bits())
	for code := range values {
		index, sign := code, 1.0
		if spec.Symmetric {
			index, sign = code>>1, float64(1-2*(code&1))
		}
		values[code] = sign*spec.Levels[min(index, count-1)] + 0 // −0 + 0 is +0
	}
	return column{bits: spec.bits(), values: values}
}

func (c *column) decode(code uint64) float64 {
	if c.values == nil {
		return float64(math.Float32frombits(uint32(code)))
	}
	return c.values[code]
}

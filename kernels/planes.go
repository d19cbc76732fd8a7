package kernels

import (
	"encoding/binary"
	"math"
)

// Codes of firstPlanar to lastPlanar bits are looked up a byte at a time, and wider ones as float16.
const firstPlanar, lastPlanar = 4, 6

// Prepare must follow any change to Levels. It rearranges them into Planes, in the form that vector
// instructions look up quickest.
func (c *Coded) Prepare() {
	switch {
	case c.Bits > lastPlanar:
		c.Planes = halves(c.Levels)
	case c.Bits >= firstPlanar:
		c.Planes = bytePlanes(c.Levels, c.Bits)
	}
}

// hasPlanes reports whether Planes is long enough. Codes that are wider than lastPlanar can do without.
func (c *Coded) hasPlanes() bool {
	levels := (c.TableMask + 1) << c.Bits
	if c.Bits > lastPlanar {
		return c.Planes == nil || len(c.Planes) >= 2*levels
	}
	return c.Bits < firstPlanar || len(c.Planes) >= 4*levels
}

// bytePlanes cuts each table into parts of 16 levels, and XORs each part with the one before. It stores
// the lowest byte of all 16, then the second, and so on.
func bytePlanes(levels []float32, bits int) []byte {
	planes := make([]byte, 4*len(levels))
	for i, level := range levels[:len(levels)&^15] {
		change := math.Float32bits(level)
		if i&(1<<bits-1) >= 16 {
			change ^= math.Float32bits(levels[i-16])
		}
		for b := range 4 {
			planes[i/16*64+b*16+i%16] = byte(change >> (8 * b))
		}
	}
	return planes
}

// halves returns the levels as little-endian float16, or nil unless all are finite values of that type.
func halves(levels []float32) []byte {
	const (
		rebias      = 0x1p112 // float32's bias of the exponent, less float16's
		droppedBits = 13
		greatest    = 65504
	)
	stored := make([]byte, 0, 2*len(levels))
	for _, level := range levels {
		magnitude := float32(math.Abs(float64(level)))
		half := math.Float32bits(magnitude/rebias) >> droppedBits // right for subnormals too
		if magnitude > greatest || math.Float32frombits(half<<droppedBits)*rebias != magnitude {
			return nil
		}
		stored = binary.LittleEndian.AppendUint16(stored, uint16(half|math.Float32bits(level)>>31<<15))
	}
	return stored
}

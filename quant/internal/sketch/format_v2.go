package sketch

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
)

const (
	// lengthSize is the size of the field that holds the length of the whole.
	lengthSize = 8
	// A piece takes at least six floats, two counts and a flag.
	leastPieceSize = 6*8 + 3
	// usualCellSize is a guess, which saves growing the message by steps.
	usualCellSize = 36
)

func appendVarints(data []byte, values ...uint64) []byte {
	for _, v := range values {
		data = binary.AppendUvarint(data, v)
	}
	return data
}

func appendFloats(data []byte, values ...float64) []byte {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
	}
	return data
}

// flagByte has a bit for each flag, the lowest first.
func flagByte(flags ...bool) (packed byte) {
	for i, isSet := range flags {
		if isSet {
			packed |= 1 << i
		}
	}
	return packed
}

func hasFlag(packed byte, i int) bool { return packed>>i&1 != 0 }

// appendBody appends all that lies between the length and the checksum.
func (s *State) appendBody(data []byte) []byte {
	j, p := &s.Job, &s.plan
	cells, level := s.table.settled()
	data = append(data, flagByte(j.Abs, j.Pin, j.Skip, s.table.weighted))
	data = appendVarints(data, uint64(j.K), uint64(j.Limit), uint64(s.pass))
	data = appendVarints(data, uint64(p.capacity), uint64(p.distinct), uint64(p.needed), uint64(p.level), uint64(level))
	data = appendFloats(data, p.penalty)
	for _, f := range []fingerprint{s.expected, s.seen} {
		data = appendVarints(data, f.count, f.skipped)
		data = binary.LittleEndian.AppendUint64(data, f.hash)
	}
	data = appendVarints(data, uint64(len(s.pieces)))
	for i := range s.pieces {
		data = appendPiece(data, &s.pieces[i])
	}
	return appendCells(data, cells, s.table.weighted)
}

// readVersion2 reads what Marshal wrote.
func (s *State) readVersion2(data []byte) error {
	r := reader{rest: data[preambleSize : len(data)-crc32.Size]}
	if r.word() != uint64(len(data)) {
		return errLength
	}
	if err := checkSum(data); err != nil {
		return err
	}
	if len(r.rest) == 0 { // the zero sketch
		return nil
	}
	s.readHeader(&r)
	if r.failed || !s.validHeader() {
		return damaged("its header is impossible")
	}
	s.pieces = make([]piece, r.count(leastPieceSize))
	for i := range s.pieces {
		s.pieces[i] = r.piece()
	}
	s.table.cells = r.cells(s.table.weighted)
	if r.failed || len(r.rest) > 0 {
		return errLength
	}
	return s.checkBody()
}

func (s *State) readHeader(r *reader) {
	j, p := &s.Job, &s.plan
	flags := r.bytes(1)[0]
	j.Abs, j.Pin = hasFlag(flags, 0), hasFlag(flags, 1)
	j.Skip = hasFlag(flags, 2)
	j.K, j.Limit = r.small(), int64(r.varint())
	s.pass = r.small()
	p.capacity, p.distinct = r.small(), r.small()
	p.needed, p.level = int64(r.varint()), r.small()
	s.table = table{room: p.room, level: r.small(), weighted: hasFlag(flags, 3)}
	p.penalty = r.float()
	s.expected = fingerprint{r.varint(), r.varint(), r.word()}
	s.seen = fingerprint{r.varint(), r.varint(), r.word()}
}

func appendPiece(data []byte, p *piece) []byte {
	data = appendFloats(data, p.lo, p.hi, p.mean.High, p.mean.Low, p.weight, p.scatter)
	for _, side := range p.sides {
		data = appendVarints(data, uint64(side.Count))
		if side.Count > 0 {
			data = appendFloats(data, side.Min, side.Max)
		}
	}
	return append(data, flagByte(p.open))
}

func (r *reader) piece() piece {
	p := r.pieceShape()
	for i := range p.sides {
		side := &p.sides[i]
		side.Count = int64(r.varint())
		if side.Count > 0 {
			side.Min, side.Max = r.float(), r.float()
		}
	}
	p.open = hasFlag(r.bytes(1)[0], 0)
	return p
}

// cellCoder writes or reads cells in order. Each starts from the last value of the one before.
type cellCoder struct {
	weighted bool
	// Lengths are stored without so many low bits, which are 0 in all: 29 for float32.
	zeros    int
	previous uint64
}

// commonZeros returns how many low bits are 0 in every length that the cells store.
func commonZeros(cells []cell, weighted bool) int {
	zeros := mantissaBits
	for i := 0; i < len(cells) && zeros > 0; i++ {
		c := &cells[i]
		zeros = min(zeros, bits.TrailingZeros64(c.near|c.far))
		if weighted {
			zeros = min(zeros, bits.TrailingZeros64(c.moments().anchor))
		} else {
			sums := c.powerSums()
			zeros = min(zeros, sums.sum.trailingZeros(), sums.squares.trailingZeros()/2)
		}
	}
	return zeros
}

// sumSizes returns the bytes that hold Σd and Σd², for count distances d up to width.
func sumSizes(count, width uint64) (sum, squares int) {
	if width == 0 {
		return 0, 0
	}
	return (bits.Len64(count) + bits.Len64(width) + 7) / 8, (bits.Len64(count) + 2*bits.Len64(width) + 7) / 8
}

func appendCells(data []byte, cells []cell, weighted bool) []byte {
	coder := cellCoder{weighted: weighted, zeros: commonZeros(cells, weighted)}
	data = slices.Grow(data, usualCellSize*len(cells))
	data = appendVarints(data, uint64(len(cells)), uint64(coder.zeros))
	several := make([]byte, (len(cells)+7)/8)
	for i := range cells {
		several[i/8] |= flagByte(cells[i].count > 1) << (i % 8)
	}
	data = append(data, several...)
	for i := range cells {
		data = coder.append(data, &cells[i])
	}
	return data
}

func (r *reader) cells(weighted bool) []cell {
	cells := make([]cell, r.count(1))
	coder := cellCoder{weighted: weighted, zeros: r.small()}
	if coder.zeros > mantissaBits {
		r.failed = true
	}
	several := r.bytes((len(cells) + 7) / 8)
	for i := 0; i < len(cells) && !r.failed; i++ {
		cells[i] = coder.read(r, hasFlag(several[i/8], i%8))
	}
	return cells
}

func (e *cellCoder) append(data []byte, c *cell) []byte {
	data = binary.AppendUvarint(data, (c.near-e.previous)>>e.zeros)
	e.previous = c.far
	if e.weighted {
		data = appendFloats(data, c.moments().weight.High)
	}
	if c.count == 1 {
		return data
	}
	width := (c.far - c.near) >> e.zeros
	data = appendVarints(data, c.count, width)
	if e.weighted {
		m := c.moments()
		data = binary.AppendUvarint(data, (m.anchor-c.near)>>e.zeros)
		return appendFloats(data, m.weight.Low, m.beyond, m.variance)
	}
	sums := c.fromNear()
	sumSize, squaresSize := sumSizes(c.count, width)
	data = sums.sum.halved(e.zeros).appendTo(data, sumSize)
	return sums.squares.halved(e.zeros).halved(e.zeros).appendTo(data, squaresSize)
}

// read returns a cell that is yet to be checked.
func (e *cellCoder) read(r *reader, several bool) cell {
	near := e.previous + r.varint()<<e.zeros
	weight := 1.0
	if e.weighted {
		weight = r.float()
	}
	c := single(near, weight, e.weighted)
	if several {
		c.count = r.varint()
		width := r.varint()
		c.far += width << e.zeros
		e.readSums(r, &c, width)
	}
	e.previous = c.far
	return c
}

func (e *cellCoder) readSums(r *reader, c *cell, width uint64) {
	if e.weighted {
		m := c.moments()
		m.anchor += r.varint() << e.zeros
		m.weight.Low = r.float()
		m.beyond, m.variance = r.float(), r.float()
		c.setMoments(m)
		return
	}
	unit := uint64(1) << e.zeros
	sumSize, squaresSize := sumSizes(c.count, width)
	sum := wideFrom(r.bytes(sumSize)).times(unit)
	squares := wideFrom(r.bytes(squaresSize)).times(unit).times(unit)
	c.setPowerSums(powerSums{sum, squares}.fromBelow(c.near&mantissa, c.count))
}

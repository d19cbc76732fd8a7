package sketch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
)

// The format is specified in docs/sketches.md.
const (
	magic   = "CNDSKTCH"
	version = 1

	pieceWords, cellWords = 13, 8
)

type header struct {
	Magic                       [8]byte
	Version                     uint32
	Abs, Pin, Skip, Weighted    bool
	Runs, Pass, Level, Capacity uint32
	Limit                       int64
	Expected, Seen              [3]uint64
	Pieces, Cells               uint64
}

// Marshal returns the state as bytes, which depend on no order of its input
// unless that has weights.
func (s *State) Marshal() ([]byte, error) {
	if s.failed != nil && s.starved() == nil {
		return nil, s.failed
	}
	j, t := &s.Job, &s.table
	data, err := binary.Append(nil, binary.LittleEndian, header{
		[8]byte([]byte(magic)), version, j.Abs, j.Pin, j.Skip, t.weighted,
		uint32(j.K), uint32(s.pass), uint32(t.level), uint32(t.capacity), j.Limit,
		[3]uint64{s.expected.count, s.expected.skipped, s.expected.hash}, [3]uint64{s.seen.count, s.seen.skipped, s.seen.hash},
		uint64(len(s.pieces)), uint64(len(t.cells)),
	})
	if err != nil {
		return nil, err
	}
	put := func(words ...uint64) {
		for _, word := range words {
			data = binary.LittleEndian.AppendUint64(data, word)
		}
	}
	b := math.Float64bits
	for _, p := range s.pieces {
		put(b(p.lo), b(p.hi), b(p.mean.High), b(p.mean.Low), b(p.weight), b(p.scatter))
		for _, side := range p.sides {
			put(uint64(side.Count), b(side.Min), b(side.Max))
		}
		if p.open {
			put(1)
		} else {
			put(0)
		}
	}
	for _, c := range t.sorted() {
		put(c.near, c.far, c.count)
		put(c.sums[:]...)
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

func damaged(why string) error { return errors.New("sketch is damaged: " + why) }

// Unmarshal reads what Marshal wrote. Of j it keeps what is not stored.
func Unmarshal(j job.Job, data []byte) (State, error) {
	h, body, err := readHeader(data)
	if err != nil {
		return State{}, err
	}
	j.K, j.Abs, j.Pin, j.Skip, j.Limit = int(h.Runs), h.Abs, h.Pin, h.Skip, h.Limit
	s := State{Job: j, pass: int(h.Pass),
		expected: fingerprint{h.Expected[0], h.Expected[1], h.Expected[2]}, seen: fingerprint{h.Seen[0], h.Seen[1], h.Seen[2]},
		pieces: make([]piece, h.Pieces),
		table:  table{capacity: int(h.Capacity), level: int(h.Level), weighted: h.Weighted, cells: make([]cell, h.Cells)}}
	word := func() uint64 {
		w := binary.LittleEndian.Uint64(body)
		body = body[8:]
		return w
	}
	number := func() float64 { return math.Float64frombits(word()) }
	for i := range s.pieces {
		p := &s.pieces[i]
		p.lo, p.hi, p.mean.High, p.mean.Low, p.weight, p.scatter = number(), number(), number(), number(), number(), number()
		for side := range p.sides {
			p.sides[side].Count, p.sides[side].Min, p.sides[side].Max = int64(word()), number(), number()
		}
		if p.open = word() != 0; !p.valid(h.Abs) || !inOrder(s.pieces[max(i-1, 0):i+1]) {
			return State{}, damaged(fmt.Sprintf("piece %d is impossible", i))
		}
	}
	counted := uint64(0)
	for i := range s.table.cells {
		c := &s.table.cells[i]
		*c = cell{word(), word(), word(), [5]uint64{word(), word(), word(), word(), word()}}
		follows := i == 0 || s.table.cells[i-1].near < c.near && !sameCell(s.table.cells[i-1].near, c.near, s.table.level)
		if !follows || !c.valid(&s.table) || c.count > s.seen.count-counted {
			return State{}, damaged(fmt.Sprintf("cell %d is impossible", i))
		}
		counted += c.count
	}
	s.findEdges()
	s.failed = s.starved()
	return s, nil
}

func readHeader(data []byte) (h header, body []byte, err error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return h, nil, errors.New("not a sketch")
	}
	if len(data) >= len(magic)+4 {
		if v := binary.LittleEndian.Uint32(data[len(magic):]); v > version {
			return h, nil, fmt.Errorf("sketch is of version %d, and this release reads up to %d", v, version)
		}
	}
	end := len(data) - crc32.Size
	size, err := binary.Decode(data[:end], binary.LittleEndian, &h)
	if err != nil {
		return h, nil, damaged("it is truncated")
	}
	body = data[size:end]
	maxRuns := uint32(1 << 16)
	if h.Abs {
		maxRuns /= 2
	}
	switch length := uint64(len(body)); {
	case h.Pieces > length || h.Cells > length || 8*(h.Pieces*pieceWords+h.Cells*cellWords) != length:
		return h, nil, damaged("its length is not what its header says")
	case crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return h, nil, damaged("its checksum is wrong")
	case h.Version < 1 || h.Runs < 1 || h.Runs > maxRuns || h.Level > maxLevel || h.Pass > 1<<30 || h.Limit < 0 ||
		h.Capacity < leastCapacity || h.Capacity > mostCapacity || h.Cells > uint64(h.Capacity) ||
		h.Pass == 0 && h.Pieces > 0 || max(h.Seen[0], h.Seen[1]) > 1<<62:
		return h, nil, damaged("its header is impossible")
	}
	return h, body, nil
}

// heaviestSum is above the weight of all the values that a sketch can count.
const heaviestSum = MaxWeight * (1 << 62)

func within(v, lo, hi float64) bool { return v >= lo && v <= hi }

func (p *piece) valid(abs bool) bool {
	for _, side := range p.sides {
		if side.Count < 0 || !column.Finite(side.Max-side.Min) || side.Min > side.Max {
			return false
		}
	}
	oneSided := p.lo > 0 || p.hi < 0 && !abs || math.Float64bits(p.lo)|math.Float64bits(p.hi) == 0
	return oneSided && column.Finite(p.hi-p.lo) && within(p.mean.High, p.lo, p.hi) &&
		within(p.mean.Low, p.lo-p.mean.High, p.hi-p.mean.High) && p.mean.High+p.mean.Low == p.mean.High &&
		within(p.weight, 0, heaviestSum) && p.scatter >= 0
}

func (c *cell) valid(t *table) bool {
	if c.count == 0 || c.near > c.far || c.near == signBit || exponent(c.far) == 0x7ff || !sameCell(c.near, c.far, t.level) {
		return false
	}
	w, width := c.weighed(), float64(c.far-c.near)
	return !t.weighted || within(w.weight.High, 0, heaviestSum) && within(w.weight.Low, -w.weight.High/2, w.weight.High/2) &&
		c.near <= w.anchor && w.anchor <= c.far && within(w.beyond, -2*width, 2*width) && within(w.variance, 0, width*width)
}

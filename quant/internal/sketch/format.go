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

	// A header past these is damaged. They keep later arithmetic from overflowing.
	maxRuns   = 1 << 16
	maxPasses = 1 << 30
	maxValues = 1 << 62
)

// header is stored field by field, without padding.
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
	// A lack of room is found again on reading, so it is the one failure that can be stored.
	if s.failed != nil && s.checkRoom() == nil {
		return nil, s.failed
	}
	j, t := &s.Job, &s.table
	data, err := binary.Append(nil, binary.LittleEndian, header{
		Magic: [8]byte([]byte(magic)), Version: version,
		Abs: j.Abs, Pin: j.Pin, Skip: j.Skip, Weighted: t.weighted,
		Runs: uint32(j.K), Pass: uint32(s.pass), Level: uint32(t.level), Capacity: uint32(t.capacity),
		Limit:    j.Limit,
		Expected: [3]uint64{s.expected.count, s.expected.skipped, s.expected.hash},
		Seen:     [3]uint64{s.seen.count, s.seen.skipped, s.seen.hash},
		Pieces:   uint64(len(s.pieces)), Cells: uint64(len(t.cells)),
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
	j.K, j.Limit = int(h.Runs), h.Limit
	j.Abs, j.Pin = h.Abs, h.Pin
	j.Skip = h.Skip
	s := State{
		Job:      j,
		pass:     int(h.Pass),
		expected: fingerprint{h.Expected[0], h.Expected[1], h.Expected[2]},
		seen:     fingerprint{h.Seen[0], h.Seen[1], h.Seen[2]},
		pieces:   make([]piece, h.Pieces),
		table: table{
			capacity: int(h.Capacity), level: int(h.Level), weighted: h.Weighted, cells: make([]cell, h.Cells),
		},
	}
	r := wordReader{body}
	for i := range s.pieces {
		s.pieces[i] = r.piece()
		if !s.pieces[i].valid(h.Abs) || !inOrder(s.pieces[max(i-1, 0):i+1]) {
			return State{}, damaged(fmt.Sprintf("piece %d is impossible", i))
		}
	}
	cells, counted := s.table.cells, uint64(0)
	for i := range cells {
		c := &cells[i]
		*c = r.cell()
		follows := i == 0 || cells[i-1].near < c.near && !sameCell(cells[i-1].near, c.near, s.table.level)
		if !follows || !c.valid(&s.table) || c.count > s.seen.count-counted {
			return State{}, damaged(fmt.Sprintf("cell %d is impossible", i))
		}
		counted += c.count
	}
	s.findEdges()
	s.failed = s.checkRoom()
	return s, nil
}

// wordReader reads a body whose length has been checked.
type wordReader struct{ rest []byte }

func (r *wordReader) word() uint64 {
	w := binary.LittleEndian.Uint64(r.rest)
	r.rest = r.rest[8:]
	return w
}

func (r *wordReader) number() float64 { return math.Float64frombits(r.word()) }

func (r *wordReader) piece() (p piece) {
	p.lo, p.hi = r.number(), r.number()
	p.mean.High, p.mean.Low = r.number(), r.number()
	p.weight, p.scatter = r.number(), r.number()
	for side := range p.sides {
		p.sides[side].Count = int64(r.word())
		p.sides[side].Min, p.sides[side].Max = r.number(), r.number()
	}
	p.open = r.word() != 0
	return p
}

func (r *wordReader) cell() (c cell) {
	c.near, c.far = r.word(), r.word()
	c.count = r.word()
	for i := range c.sums {
		c.sums[i] = r.word()
	}
	return c
}

// readHeader checks the header, the length and the checksum, and returns the pieces and cells as bytes.
func readHeader(data []byte) (h header, body []byte, err error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return h, nil, errors.New("not a sketch")
	}
	if len(data) >= len(magic)+4 {
		v := binary.LittleEndian.Uint32(data[len(magic):])
		if v > version {
			return h, nil, fmt.Errorf("sketch is of version %d, and this release reads up to %d", v, version)
		}
	}
	end := len(data) - crc32.Size
	size, err := binary.Decode(data[:end], binary.LittleEndian, &h)
	if err != nil {
		return h, nil, damaged("it is truncated")
	}
	body = data[size:end]
	length := uint64(len(body))
	switch {
	case h.Pieces > length || h.Cells > length || 8*(h.Pieces*pieceWords+h.Cells*cellWords) != length:
		return h, nil, damaged("its length is not what its header says")
	case crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return h, nil, damaged("its checksum is wrong")
	case !h.valid():
		return h, nil, damaged("its header is impossible")
	}
	return h, body, nil
}

func (h *header) valid() bool {
	mostRuns := uint32(maxRuns)
	if h.Abs {
		mostRuns /= 2 // each is a pair of levels
	}
	validJob := h.Runs >= 1 && h.Runs <= mostRuns && h.Limit >= 0
	validPass := h.Pass <= maxPasses && (h.Pass > 0 || h.Pieces == 0) && max(h.Seen[0], h.Seen[1]) <= maxValues
	validTable := h.Level <= maxLevel && h.Capacity >= leastCapacity && h.Capacity <= mostCapacity &&
		h.Cells <= uint64(h.Capacity)
	return h.Version >= 1 && validJob && validPass && validTable
}

// heaviestSum is above the weight of all the values that a sketch can count.
const heaviestSum = MaxWeight * maxValues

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
	negativeZero, finite := c.near == signBit, exponent(c.far) != 0x7ff
	if c.count == 0 || c.near > c.far || negativeZero || !finite || !sameCell(c.near, c.far, t.level) {
		return false
	}
	if !t.weighted {
		return true
	}
	m, width := c.moments(), float64(c.far-c.near)
	return within(m.weight.High, 0, heaviestSum) && within(m.weight.Low, -m.weight.High/2, m.weight.High/2) &&
		c.near <= m.anchor && m.anchor <= c.far &&
		within(m.beyond, -2*width, 2*width) && within(m.variance, 0, width*width)
}

package sketch

import (
	"encoding/binary"
	"hash/crc32"
)

// headerV1 is stored field by field, without padding.
type headerV1 struct {
	Preamble                    [preambleSize]byte
	Abs, Pin, Skip, Weighted    bool
	Runs, Pass, Level, Capacity uint32
	Limit                       int64
	Expected, Seen              [3]uint64
	Pieces, Cells               uint64
}

// readVersion1 reads a sketch whose pieces and cells are plain words.
func (s *State) readVersion1(data []byte) error {
	const pieceWords, cellWords = 13, 8
	var h headerV1
	end := len(data) - crc32.Size
	size, err := binary.Decode(data[:end], binary.LittleEndian, &h)
	if err != nil {
		return damaged("it is truncated")
	}
	length := uint64(end - size)
	if h.Pieces > length || h.Cells > length || 8*(h.Pieces*pieceWords+h.Cells*cellWords) != length {
		return errLength
	}
	if err := checkSum(data); err != nil {
		return err
	}

	j := &s.Job
	j.K, j.Limit = int(h.Runs), h.Limit
	j.Abs, j.Pin = h.Abs, h.Pin
	j.Skip = h.Skip
	s.pass = int(h.Pass)
	s.expected = fingerprint{h.Expected[0], h.Expected[1], h.Expected[2]}
	s.seen = fingerprint{h.Seen[0], h.Seen[1], h.Seen[2]}
	s.plan.room = room{int(h.Capacity), int(h.Capacity)}
	s.table = table{room: s.plan.room, level: int(h.Level), weighted: h.Weighted}
	if !s.validHeader() {
		return damaged("its header is impossible")
	}

	r := reader{rest: data[size:end]}
	s.pieces = make([]piece, h.Pieces)
	for i := range s.pieces {
		s.pieces[i] = r.pieceV1()
	}
	s.table.cells = make([]cell, h.Cells)
	for i := range s.table.cells {
		s.table.cells[i] = r.cellV1()
	}
	if err := s.checkBody(); err != nil {
		return err
	}
	s.planVersion1()
	return nil
}

// planVersion1 finds the plan, which version 1 does not store. Its first pass had more room than
// one has now. Moved to a higher level, it is what a new sketch makes of the same values, and
// merges with one.
func (s *State) planVersion1() {
	if s.pass == 0 {
		s.plan = firstPlan(&s.Job)
	} else {
		s.plan = planIn(s.plan.room, s.pieces)
	}
	s.table.room = s.plan.room
	s.table.level = max(s.table.level, s.plan.level)
	s.table.settle()
}

func (r *reader) pieceV1() piece {
	p := r.pieceShape()
	for side := range p.sides {
		p.sides[side].Count = int64(r.word())
		p.sides[side].Min, p.sides[side].Max = r.float(), r.float()
	}
	p.open = r.word() != 0
	return p
}

func (r *reader) cellV1() (c cell) {
	c.near, c.far = r.word(), r.word()
	c.count = r.word()
	for i := range c.sums {
		c.sums[i] = r.word()
	}
	return c
}

package sketch

import (
	"encoding/binary"
	"math"
)

// reader takes fields off the front of stored bytes. Past the end they are 0, and failed is set.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.failed = nil, true
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) word() uint64 { return binary.LittleEndian.Uint64(r.bytes(8)) }

func (r *reader) float() float64 { return math.Float64frombits(r.word()) }

func (r *reader) varint() uint64 {
	v, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.failed = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return v
}

// small reads a varint that fits an int32.
func (r *reader) small() int {
	v := r.varint()
	if v > math.MaxInt32 {
		r.rest, r.failed = nil, true
		return 0
	}
	return int(v)
}

// count reads the number of some things that follow, each of at least size bytes.
func (r *reader) count(size int) int {
	n := r.small()
	if n > len(r.rest)/size {
		r.rest, r.failed = nil, true
		return 0
	}
	return n
}

// pieceShape reads what both versions store alike of a piece.
func (r *reader) pieceShape() (p piece) {
	p.lo, p.hi = r.float(), r.float()
	p.mean.High, p.mean.Low = r.float(), r.float()
	p.weight, p.scatter = r.float(), r.float()
	return p
}

package packed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The sources of a tensor's levels. Each family of the format's tables has one, from firstFamily on.
const (
	storedAsFloat16 = iota
	storedAsFloat32
	firstFamily
)

var errShortHeader = errors.New("truncated: it ends inside its header")

// encode returns the header, and sets its size. It takes 16 bytes for most tensors, so that small ones lose little.
func (h *header) encode() []byte {
	source := storedAsFloat16
	if h.family != ownTables {
		source = firstFamily + h.family
	} else if h.levelSize == 4 {
		source = storedAsFloat32
	}
	data := le.AppendUint32([]byte{version, byte(source<<3 | (h.bits - 1)), byte(len(h.shape))}, h.base)
	data = binary.AppendUvarint(data, uint64(h.step))
	for _, field := range append([]int{h.block / 8, h.count - 1}, h.shape...) {
		data = binary.AppendUvarint(data, uint64(field))
	}
	h.size = len(data)
	return data
}

// decodeHeader reads the fields of any version, and leaves their meaning unchecked.
func decodeHeader(data []byte) (*header, error) {
	const fixed = 7
	switch {
	case len(data) > 0 && data[0] == 1:
		return decodeFirstVersion(data)
	case len(data) > 0 && data[0] != version:
		return nil, fmt.Errorf("its layout has version %d, but this release reads up to version %d", data[0], version)
	case len(data) < fixed:
		return nil, errShortHeader
	}
	h := &header{bits: int(data[1]&7) + 1, family: ownTables, base: le.Uint32(data[3:]), size: fixed}
	switch source := int(data[1] >> 3); source {
	case storedAsFloat16:
		h.levelSize = 2
	case storedAsFloat32:
		h.levelSize = 4
	default:
		h.family = source - firstFamily
	}
	fields := make([]int, 3+int(data[2]))
	for i := range fields {
		field, size := binary.Uvarint(data[h.size:])
		if size == 0 {
			return nil, errShortHeader
		}
		if size < 0 || field > min(math.MaxUint32, math.MaxInt-1) || i == 1 && field > math.MaxInt/8 {
			return nil, errors.New("a number in its header is too large")
		}
		fields[i] = int(field)
		h.size += size
	}
	h.step, h.block = uint32(fields[0]), 8*fields[1]
	h.count, h.shape = fields[2]+1, fields[3:]
	return h, nil
}

func decodeFirstVersion(data []byte) (*header, error) {
	const fixed = 20
	if len(data) < fixed || len(data) < fixed+4*int(data[3]) {
		return nil, errShortHeader
	}
	h := &header{
		bits: int(data[1]), family: ownTables, levelSize: int(data[2]), shape: make([]int, data[3]),
		block: int(le.Uint32(data[4:])), count: int(le.Uint32(data[8:])),
		base: le.Uint32(data[12:]), step: le.Uint32(data[16:]), size: fixed + 4*int(data[3]),
	}
	for i := range h.shape {
		h.shape[i] = int(le.Uint32(data[fixed+4*i:]))
	}
	return h, nil
}

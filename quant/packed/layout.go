package packed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/x448/float16"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/kernels"
)

// A tensor's bytes are its header, shape, tables, block words and codes, and
// zeros up to a multiple of 8. docs/packed-format.md specifies them.
const (
	version   = 2
	maxTables = 256
	// ownTables is the family of a tensor that stores its tables.
	ownTables = -1
	// maxWeights keeps every count of bits within an int64.
	maxWeights = min(math.MaxInt-packfile.MaxBlock, 1<<48)
)

var le = binary.LittleEndian

type header struct {
	bits       int
	family     int    // of the format's tables, or ownTables
	levelSize  int    // bytes: 2 or 4, or 0 with the format's tables
	block      int    // weights to a scale, or 0 without scales
	count      int    // the tables or, without scales, the rows to a table
	base, step uint32 // of the scales' bits; base is a signed number
	shape      []int
	size       int // of the header itself, once it is written or read
}

// flatten sees a shape as a matrix: its first dimension by all the others.
// Below two dimensions there is one row.
func flatten(shape []int) (rows, columns int, err error) {
	wide := make([]int64, len(shape))
	for i, dim := range shape {
		wide[i] = int64(dim)
		if wide[i] > math.MaxUint32 {
			return 0, 0, fmt.Errorf("shape %v has a dimension of 2³² or more", shape)
		}
	}
	n, err := dtype.Extent(wide, 1)
	if err != nil {
		return 0, 0, err
	}
	rows, rest := 1, wide
	if len(shape) > 1 {
		rows, rest = shape[0], wide[1:]
	}
	width, _ := dtype.Extent(rest, 1) // a part of a sound shape
	if max(n, width) > maxWeights {
		return 0, 0, fmt.Errorf("shape %v is too large for this machine", shape)
	}
	return rows, int(width), nil
}

// tableMask selects the bits of a block's word that number its table.
func tableMask(tables int) int { return 1<<bits.Len(uint(tables-1)) - 1 }

// sections returns where the levels, words and codes start and the codes end.
func (h *header) sections() (levels, words, codes, end int64) {
	rows, columns, _ := flatten(h.shape) // checked by whatever made h
	tables, blocks := h.count, 0
	if h.block == 0 {
		tables = ceilDiv(rows, h.count)
	} else {
		blocks = ceilDiv(rows*columns, h.block)
	}
	levels = int64(h.size)
	words = levels + int64(tables)*int64(h.levelSize<<h.bits)
	codes = words + 2*int64(blocks)
	return levels, words, codes, codes + (int64(rows*columns)*int64(h.bits)+7)/8
}

// newTensor lays out a tensor whose words and codes are yet to be filled in.
func newTensor(h *header, levels []float32) (*Tensor, error) {
	start := h.encode()
	_, _, _, end := h.sections()
	if end > math.MaxInt-8 {
		return nil, errors.New("the packed tensor is too large for this machine")
	}
	data := append(make([]byte, 0, (end+7)&^7), start...)
	for _, level := range levels {
		if h.levelSize == 2 {
			data = le.AppendUint16(data, float16.Fromfloat32(level).Bits())
		} else {
			data = le.AppendUint32(data, math.Float32bits(level))
		}
	}
	return parseTensor(data[:cap(data)])
}

func parseHeader(data []byte) (*header, error) {
	h, err := decodeHeader(data)
	if err != nil {
		return nil, err
	}
	if err := h.checkFamily(); err != nil {
		return nil, err
	}
	rows, columns, err := flatten(h.shape)
	switch {
	case err != nil:
		return nil, err
	case rows*columns == 0:
		return nil, fmt.Errorf("shape %v holds no weights", h.shape)
	case !packfile.IsBits(h.bits) || h.family == ownTables && h.levelSize != 2 && h.levelSize != 4:
		return nil, fmt.Errorf("it has codes of %d bits and levels of %d bytes", h.bits, h.levelSize)
	case h.block == 0 && (h.count < 1 || h.count > rows || h.step != 0):
		return nil, fmt.Errorf("it has a table for every %d of %d rows, and a scale step of %d", h.count, rows, h.step)
	case h.block != 0 && (!packfile.IsBlock(h.block) || h.count < 1 || h.count > maxTables):
		return nil, fmt.Errorf("it has blocks of %d and %d tables", h.block, h.count)
	}
	if _, _, _, end := h.sections(); (end+7)&^7 != int64(len(data)) {
		return nil, fmt.Errorf("its header calls for %d bytes, but it has %d", (end+7)&^7, len(data))
	}
	return h, nil
}

func (h *header) checkFamily() error {
	if h.family != ownTables && (h.family >= families || h.block == 0 || h.count > familySize(h.bits)) {
		return fmt.Errorf("it names %d tables of family %d for blocks of %d", h.count, h.family, h.block)
	}
	return nil
}

// parseTensor checks data and returns a tensor that refers to it.
func parseTensor(data []byte) (*Tensor, error) {
	if isStack(data) {
		return parseStack(data)
	}
	h, err := parseHeader(data)
	if err != nil {
		return nil, err
	}
	levels, words, codes, _ := h.sections()
	t := &Tensor{data: data, shape: h.shape}
	t.rows, t.columns, _ = flatten(h.shape)
	t.coded = kernels.Coded{Codes: data[codes:], Bits: h.bits, Base: h.base, Step: h.step}
	c := &t.coded
	if h.block == 0 {
		// To the kernels, each table's rows are one endless block of magnitude 1.
		t.span = h.count * t.columns
		c.Words, c.Block = []byte{1, 0}, math.MaxInt&^31
	} else {
		c.Words = data[words:codes]
		c.Block = h.block
		c.TableMask = tableMask(h.count)
		for at := 0; h.count <= c.TableMask && at < len(c.Words); at += 2 {
			if table := int(c.Words[at]) & c.TableMask; table >= h.count {
				return nil, fmt.Errorf("block %d uses table %d of %d", at/2, table, h.count)
			}
		}
	}

	h.setLevels(c, data[levels:words])
	scaleBits := func(m int) int64 { return int64(int32(h.base)) + int64(m)*int64(h.step) }
	least, greatest := scaleBits(c.TableMask+1), scaleBits(wordValues-1-c.TableMask)
	named := c.Levels
	if h.family != ownTables {
		named = named[:h.count<<h.bits]
	}
	greatestValue := kernels.Extreme(named) * math.Float32frombits(uint32(greatest))
	if least < 0 || greatest > greatestBits || magnitudeBits(greatestValue) > greatestBits {
		return nil, errors.New("its levels times its scales are not all finite")
	}
	return t, nil
}

func (h *header) setLevels(c *kernels.Coded, stored []byte) {
	if h.family != ownTables {
		shared := builtInSets[h.bits-1][h.family]()
		c.Levels, c.Planes = shared.Levels, shared.Planes
		return
	}
	count := len(stored) / h.levelSize
	c.Levels = make([]float32, max(count, (c.TableMask+1)<<h.bits)+8)
	levelType := dtype.Float32
	if h.levelSize == 2 {
		levelType = dtype.Float16
	}
	levelType.DecodeFloat32(c.Levels[:count], stored)
	c.Prepare()
}

package attributes

import (
	"hash/maphash"
	"strings"
)

// pool numbers distinct texts. It takes about 16 bytes for each beside the text, and hardly any pointers, so that tens
// of millions fit in memory and cost the garbage collector nothing.
type pool struct {
	// A block holds blockTexts texts, one after another. ends says where each stops in its block.
	blocks []string
	open   strings.Builder
	ends   []uint32
	// slots is a hash table with linear probing, of numbers plus 1.
	slots []uint32
	seed  maphash.Seed
}

const (
	blockTexts = 1 << 10
	// maxTextBytes is where a longer value, ID, seller or category is cut, so that a block's offsets fit in 32 bits.
	maxTextBytes = 1 << 16
)

func newPool() *pool { return &pool{slots: make([]uint32, blockTexts), seed: maphash.MakeSeed()} }

func (p *pool) text(number uint32) string {
	block, start := p.open.String(), uint32(0)
	if int(number/blockTexts) < len(p.blocks) {
		block = p.blocks[number/blockTexts]
	}
	if number%blockTexts > 0 {
		start = p.ends[number-1]
	}
	return block[start:p.ends[number]]
}

// slot returns that of a text, or the empty one where it belongs.
func (p *pool) slot(text string) *uint32 {
	mask := uint64(len(p.slots) - 1)
	for i := maphash.String(p.seed, text); ; i++ {
		if slot := &p.slots[i&mask]; *slot == 0 || p.text(*slot-1) == text {
			return slot
		}
	}
}

func (p *pool) add(text string) uint32 {
	if len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes], "")
	}
	slot := p.slot(text)
	if *slot != 0 {
		return *slot - 1
	}
	p.open.WriteString(text)
	p.ends = append(p.ends, uint32(p.open.Len()))
	*slot = uint32(len(p.ends))
	if len(p.ends)%blockTexts == 0 {
		p.blocks = append(p.blocks, strings.Clone(p.open.String()))
		p.open.Reset()
	}
	if len(p.ends) > len(p.slots)/2 {
		p.slots = make([]uint32, 2*len(p.slots))
		for number := range uint32(len(p.ends)) {
			*p.slot(p.text(number)) = number + 1
		}
	}
	return uint32(len(p.ends) - 1)
}

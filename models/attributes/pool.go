package attributes

import (
	"hash/maphash"
	"strings"
)

// pool numbers distinct texts. It takes about 28 bytes for each beside the text, and hardly any pointers, so that tens
// of millions fit in memory and cost the garbage collector nothing.
type pool struct {
	// A block holds blockTexts texts, one after another. ends says where each stops in its block.
	blocks []string
	open   strings.Builder
	ends   []uint32
	// slots is a hash table with linear probing.
	slots []slot
	seed  maphash.Seed
}

// slot keeps the hash, so that a search seldom reads another text, and growing reads none. It is empty if next is 0.
type slot struct {
	hash uint32
	next uint32 // the text's number plus 1
}

const (
	blockTexts = 1 << 10
	// maxTextBytes is where a longer text is cut, so that a block's offsets fit in 32 bits.
	maxTextBytes = 1 << 16
)

func newPool() *pool { return &pool{slots: make([]slot, blockTexts), seed: maphash.MakeSeed()} }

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

func (p *pool) add(text string) uint32 {
	if len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes], "")
	}
	hash, mask := uint32(maphash.String(p.seed, text)), uint32(len(p.slots)-1)
	at := hash & mask
	for ; p.slots[at].next != 0; at = (at + 1) & mask {
		if s := p.slots[at]; s.hash == hash && p.text(s.next-1) == text {
			return s.next - 1
		}
	}
	p.open.WriteString(text)
	p.ends = append(p.ends, uint32(p.open.Len()))
	p.slots[at] = slot{hash, uint32(len(p.ends))}
	if len(p.ends)%blockTexts == 0 {
		p.blocks = append(p.blocks, strings.Clone(p.open.String()))
		p.open.Reset()
	}
	if len(p.ends) > len(p.slots)/4*3 {
		p.grow()
	}
	return uint32(len(p.ends) - 1)
}

func (p *pool) grow() {
	old := p.slots
	p.slots = make([]slot, 2*len(old))
	mask := uint32(len(p.slots) - 1)
	for _, s := range old {
		if s.next == 0 {
			continue
		}
		at := s.hash & mask
		for p.slots[at].next != 0 {
			at = (at + 1) & mask
		}
		p.slots[at] = s
	}
}

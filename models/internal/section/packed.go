package section

import (
	"fmt"

	"github.com/condense-go/condense/quant/packed"
)

// Packed is a packed tensor. It holds one copy of its bytes, and widens none.
type Packed struct{ *packed.Tensor }

// NewPacked stores a tensor that packed.Pack made.
func NewPacked(t *packed.Tensor) (*Packed, error) {
	if _, err := t.MarshalBinary(); err != nil {
		return nil, err
	}
	return &Packed{t}, nil
}

func parsePacked(data []byte) (*Packed, error) {
	p := &Packed{new(packed.Tensor)}
	if err := p.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("holds an %w", err)
	}
	return p, nil
}

// Type is PackedType.
func (*Packed) Type() Type { return PackedType }

// Bytes returns the stored form.
func (p *Packed) Bytes() []byte {
	data, _ := p.MarshalBinary() // NewPacked has seen to any error
	return data
}

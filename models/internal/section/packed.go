package section

import (
	"fmt"

	"github.com/condense-go/condense/quant/packed"
)

// Packed is a packed tensor.
type Packed struct {
	stored
	*packed.Tensor
}

// NewPacked stores a tensor that packed.Pack made.
func NewPacked(t *packed.Tensor) (*Packed, error) {
	data, err := t.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return parsePacked(data)
}

func parsePacked(data []byte) (*Packed, error) {
	t, err := packed.OpenTensor(data)
	if err != nil {
		return nil, fmt.Errorf("holds an %w", err)
	}
	return &Packed{data, t}, nil
}

// Type is PackedType.
func (*Packed) Type() Type { return PackedType }

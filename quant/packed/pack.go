package packed

import (
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// Pack stores the row-major weights x of a tensor with codes of 1 to 8 bits. It
// also returns their error: Σ(x−x̂)²/Σx², without regard to importance, and 0 if
// every weight is 0.
//
// A weight that is not finite gives a [quant.InputError], and a tensor without
// weights [quant.ErrEmpty].
func Pack[T quant.Value](x []T, shape []int, bits int, opts ...Option) (t *Tensor, relativeError float64, err error) {
	s, err := readOptions(opts)
	if err != nil {
		return nil, 0, err
	}
	if !packfile.IsBits(bits) {
		return nil, 0, fmt.Errorf("codes must have 1 to 8 bits, not %d", bits)
	}
	h := &header{bits: bits, shape: slices.Clone(shape)}
	rows, columns, err := flatten(shape)
	switch {
	case err != nil:
		return nil, 0, err
	case rows*columns != len(x):
		return nil, 0, fmt.Errorf("shape %v holds %d weights, not %d", shape, rows*columns, len(x))
	case len(x) == 0:
		return nil, 0, quant.ErrEmpty
	}
	src := newSource(x)
	if err := src.setImportance(s.importance, columns); err != nil {
		return nil, 0, err
	}

	if s.layout == scaledBlocks {
		t, err = packBlocks(src, h, s)
	} else {
		t, err = packTables(x, src, h, s)
	}
	if err != nil {
		return nil, 0, err
	}
	relativeError, err = measure(t, src, s)
	if err != nil {
		return nil, 0, err
	}
	return t, relativeError, nil
}

// measure decodes t and compares it with the source.
func measure(t *Tensor, src *source, s *settings) (float64, error) {
	const batch = 8192
	type sums struct{ err, total float64 }
	parts := make([]sums, ceilDiv(src.n, batch))
	err := s.inParallel(len(parts), func() func(int) {
		buffer, decoded := make([]float32, min(batch, src.n)), make([]float32, min(batch, src.n))
		return func(job int) {
			x := src.values(buffer[:min(batch, src.n-job*batch)], job*batch)
			t.expand(decoded[:len(x)], job*batch)
			parts[job].err, parts[job].total = kernels.SquaredError(x, decoded[:len(x)])
		}
	})
	var all sums
	for _, part := range parts {
		all.err, all.total = all.err+part.err, all.total+part.total
	}
	if all.total == 0 {
		return 0, err
	}
	return all.err / all.total, err
}

// storeCodes sets t's codes from index lo on, a multiple of 8. It touches no
// byte beyond them, which may be another thread's.
func storeCodes(t *Tensor, lo int, codes []uint8) {
	bits := t.coded.Bits
	dst := t.coded.Codes[lo/8*bits:][:ceilDiv(len(codes)*bits, 8)]
	for len(dst) >= 8 && len(codes) >= 8 {
		le.PutUint64(dst, squeeze(le.Uint64(codes), bits))
		dst, codes = dst[bits:], codes[8:]
	}
	for last := range slices.Chunk(codes, 8) {
		var group [8]byte
		copy(group[:], last)
		le.PutUint64(group[:], squeeze(le.Uint64(group[:]), bits))
		dst = dst[copy(dst, group[:bits]):]
	}
}

// squeeze closes the gaps between eight codes, one to a byte: within pairs, then
// fours, then all.
func squeeze(v uint64, bits int) uint64 {
	gap := uint(8-bits) & 7
	v = v&0x00ff00ff00ff00ff | v&0xff00ff00ff00ff00>>gap
	v = v&0x0000ffff0000ffff | v&0xffff0000ffff0000>>(2*gap)
	return v&0x00000000ffffffff | v&0xffffffff00000000>>(4*gap)
}

// fillTable copies fitted levels times factor, and repeats the last where the
// values needed fewer.
func fillTable(table []float32, levels []float64, factor float64) {
	for i := range table {
		table[i] = float32(levels[min(i, len(levels)-1)] * factor)
	}
}

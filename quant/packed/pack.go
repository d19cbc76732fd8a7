package packed

import (
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/quant"
)

// Pack stores the row-major weights x of a tensor with codes of 1 to 8 bits. It
// also returns their error: Σ(x−x̂)²/Σx², without regard to importance, and 0 if
// every weight is 0.
//
// A weight that is not finite gives a [quant.InputError], and a tensor without
// weights [quant.ErrEmpty].
func Pack[T quant.Value](x []T, shape []int, bits int, opts ...Option) (t *Tensor, relativeError float64, err error) {
	j, err := newJob(x, shape, bits, opts)
	if err != nil {
		return nil, 0, err
	}
	t, err = j.pack(j.calibration != nil)
	if err != nil {
		return nil, 0, err
	}
	relativeError, report, err := measure(t, j.src, j.settings)
	if err != nil {
		return nil, 0, err
	}
	if j.report != nil {
		*j.report = report
	}
	return t, relativeError, nil
}

// Estimate is what a way of packing a tensor would take and lose.
type Estimate struct {
	// Bytes is the length of the tensor that [Pack] would return.
	Bytes int64
	// Error is a relative error, weighted by any importance, that a few outliers cannot dominate.
	Error float64
	// Loss is the layer's expected loss in the units of its [Calibration], or 0 without one.
	Loss float64
}

// Try takes the arguments of [Pack], to compare ways of packing. With a calibration it is much quicker.
func Try[T quant.Value](x []T, shape []int, bits int, opts ...Option) (Estimate, error) {
	j, err := newJob(x, shape, bits, opts)
	if err != nil {
		return Estimate{}, err
	}
	t, err := j.pack(false)
	if err != nil {
		return Estimate{}, err
	}
	stretches, err := stretchesOf(t, j.src, j.settings)
	estimate := Estimate{Bytes: int64(len(t.data)), Error: robustError(stretches)}
	if j.calibration != nil {
		for _, s := range stretches {
			estimate.Loss += s.miss
		}
		estimate.Loss *= j.calibration.unit / j.src.importanceScale
	}
	return estimate, err
}

// job is a checked call of Pack.
type job struct {
	*settings
	src    *source
	header *header
	// fitRows is quant.FitRows on the weights in their own type.
	fitRows func(columns, group, k int, opts ...quant.Option) ([]quant.Codebook, error)
}

func newJob[T quant.Value](x []T, shape []int, bits int, opts []Option) (*job, error) {
	s, err := readOptions(opts)
	if err != nil {
		return nil, err
	}
	if !packfile.IsBits(bits) {
		return nil, fmt.Errorf("codes must have 1 to 8 bits, not %d", bits)
	}
	rows, columns, err := flatten(shape)
	switch {
	case err != nil:
		return nil, err
	case rows*columns != len(x):
		return nil, fmt.Errorf("shape %v holds %d weights, not %d", shape, rows*columns, len(x))
	case len(x) == 0:
		return nil, quant.ErrEmpty
	}
	h := &header{bits: bits, family: ownTables, shape: slices.Clone(shape)}
	j := &job{settings: s, src: newSource(x), header: h}
	j.fitRows = func(columns, group, k int, opts ...quant.Option) ([]quant.Codebook, error) {
		return quant.FitRows(x, columns, group, k, opts...)
	}
	if s.calibration != nil {
		return j, s.calibration.weigh(j.src, rows, columns)
	}
	if s.importance == nil && s.layout == scaledBlocks {
		j.src.favourSteadyColumns(rows, columns)
		return j, nil
	}
	return j, j.src.setImportance(s.importance, shape, columns)
}

// pack rounds each weight to its nearest level and then, to refine, chooses again for the layer's output.
func (j *job) pack(refine bool) (*Tensor, error) {
	if j.layout != scaledBlocks {
		t, err := j.packTables()
		if err != nil || !refine {
			return t, err
		}
		return t, j.refine(&encoding{Tensor: t})
	}
	s, err := newScaled(j.src, j.header, j.settings)
	if err != nil {
		return nil, err
	}
	e, err := s.pack()
	if err == nil && refine {
		err = j.refine(e)
	}
	if err != nil {
		return nil, err
	}
	return e.Tensor, s.spare(e, refine)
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

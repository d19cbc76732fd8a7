package packed

import (
	"math"

	"github.com/x448/float16"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// roundingAllowance is the share by which float16 levels may raise the error of
// a table. Beyond it, the tensor's levels are stored as float32.
const roundingAllowance = 0.01

// packTables gives each group of rows its optimal table.
func (j *job) packTables() (*Tensor, error) {
	src, h := j.src, j.header
	s := j.settings
	if _, err := src.extremes(s, packfile.MaxBlock); err != nil {
		return nil, err
	}
	rows, columns, _ := flatten(h.shape) // checked by Pack
	h.count = rows
	if s.layout == rowTables {
		h.count = min(s.size, rows)
	}
	opts := []quant.Option{quant.WithContext(s.ctx), quant.WithThreads(s.threads)}
	if s.zero {
		opts = append(opts, quant.WithZero())
	}
	if src.isWeighted() {
		opts = append(opts, quant.WithWeights(src.importances(make([]float32, src.n), 0)))
	}
	books, err := j.fitRows(columns, h.count, 1<<h.bits, opts...)
	if err != nil {
		return nil, err
	}

	scale := halfScale(books)
	h.levelSize, h.base = 2, math.Float32bits(float32(scale))
	if scale == 0 {
		scale = 1
		h.levelSize = 4
		h.base = math.Float32bits(1)
	}
	levels := make([]float32, len(books)<<h.bits)
	for i := range books {
		fillTable(levels[i<<h.bits:][:1<<h.bits], books[i].Levels, 1/scale)
	}
	t, err := newTensor(h, levels)
	if err != nil {
		return nil, err
	}
	return t, assignTables(t, src, s)
}

// halfScale returns a power of two by which float16 levels can be multiplied to
// stand for those of books, or 0 if float16 is too coarse for them.
func halfScale(books []quant.Codebook) float64 {
	var greatest float64
	for i := range books {
		for _, level := range books[i].Levels {
			greatest = max(greatest, math.Abs(level))
		}
	}
	if greatest < 0x1p-100 || greatest > 0x1p126 {
		return 0
	}
	_, exponent := math.Frexp(greatest)
	scale := math.Ldexp(1, exponent-15)
	for i := range books {
		// Importances are at most 1, so counts in their place overstate the harm.
		var added float64
		for j, level := range books[i].Levels {
			miss := level - float64(float64(roundToHalf(float32(level/scale)))*scale)
			added += float64(float64(books[i].Counts[j]) * float64(miss*miss))
		}
		if added > roundingAllowance*books[i].SSE {
			return 0
		}
	}
	return scale
}

func roundToHalf(v float32) float32 { return float16.Fromfloat32(v).Float32() }

// assignTables gives each weight the code of the nearest stored level.
func assignTables(t *Tensor, src *source, s *settings) error {
	const batch = 4096
	bits, scale := t.coded.Bits, math.Float32frombits(t.coded.Base)
	return s.inParallel(ceilDiv(src.n, batch), func() func(int) {
		buffer, codes := make([]float32, batch), make([]uint8, batch)
		levels, tree := make([]float32, 1<<bits), make(kernels.LevelTree, kernels.LevelTreeSize(bits))
		return func(job int) {
			lo := job * batch
			x := src.values(buffer[:min(batch, src.n-lo)], lo)
			for at := 0; at < len(x); {
				for i, level := range t.codedAt(lo + at).Levels[:len(levels)] {
					levels[i] = level * scale
				}
				tree.Set(levels)
				end := at + min(len(x)-at, t.span-(lo+at)%t.span)
				kernels.NearestLevels(codes[at:end], x[at:end], nil, tree, bits, 1)
				at = end
			}
			storeCodes(t, lo, codes[:len(x)])
		}
	})
}

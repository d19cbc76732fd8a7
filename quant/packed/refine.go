package packed

import (
	"math"

	"github.com/condense-go/condense/kernels"
)

// panel is how many rows of a strip are added to all the others at a time. They stay in the first-level cache.
const panel = 96

// descents is how many passes follow the rounding. They matter most at 2 bits.
const descents = 2

// refiner chooses a tensor's codes again, for its layer's output. Outputs are independent, so it takes them
// in slabs, of whole blocks.
type refiner struct {
	*job
	*encoding
	codes           []uint8
	chosen          []bool // marks the blocks that have their table and scale
	inputs, outputs int
	// The weight of an input and an output is at input·inputStride + output·outputStride.
	inputStride, outputStride int
}

// slab is some outputs' weights, with a row for each input in the calibration's order.
type slab struct {
	*refiner
	first, width int
	weights      []float32
	// work has the aims and then their residuals, and later the errors.
	work []float32
	// applied counts the earlier inputs whose residuals each row of work has had.
	applied []int
	block   []block
	values  []float32
}

func (j *job) refine(e *encoding) error {
	r := j.newRefiner(e)
	width := r.slabWidth()
	err := j.inParallel(ceilDiv(r.outputs, width), func() func(int) {
		s := r.newSlab(width)
		return func(i int) {
			s.load(i*width, min(width, r.outputs-i*width))
			s.round()
			for range descents {
				s.descend()
			}
		}
	})
	storeCodes(e.Tensor, 0, r.codes)
	return err
}

func (j *job) newRefiner(e *encoding) *refiner {
	r := &refiner{job: j, encoding: e, codes: make([]uint8, j.src.n), chosen: make([]bool, len(e.costs))}
	r.inputs, r.inputStride = e.columns, 1
	r.outputs, r.outputStride = e.rows, e.columns
	if j.calibration.transposed {
		r.inputs, r.outputs = r.outputs, r.inputs
		r.inputStride, r.outputStride = r.outputStride, r.inputStride
	}
	return r
}

func (r *refiner) newSlab(width int) *slab {
	s := &slab{refiner: r, applied: make([]int, r.inputs)}
	s.weights, s.work = make([]float32, r.inputs*width), make([]float32, r.inputs*width)
	if r.search != nil {
		s.block, _ = newBlocks(1, r.size, true)
		s.values = make([]float32, r.size)
	}
	return s
}

// slabWidth is a strip, or more where no block may lie in two slabs.
func (r *refiner) slabWidth() int {
	step := 1
	switch {
	case r.search == nil:
	case !r.calibration.transposed:
		for step*r.columns%r.size != 0 {
			step++
		}
	case r.columns%r.size == 0:
		step = r.size
	default:
		step = r.outputs
	}
	return min(ceilDiv(narrowStrip, step)*step, r.outputs)
}

func (s *slab) load(first, width int) {
	s.first, s.width = first, width
	s.weights, s.work = s.weights[:s.inputs*width], s.work[:s.inputs*width]
	if s.calibration.transposed {
		for j, input := range s.calibration.order {
			row := s.rows(s.weights, j, j+1)
			copy(row, s.src.values(row, s.indexOf(input)))
		}
		return
	}
	for output := range width {
		for input, w := range s.src.values(s.work[:s.inputs], (first+output)*s.inputs) {
			s.weights[s.calibration.place[input]*width+output] = w
		}
	}
}

func (s *slab) rows(matrix []float32, lo, hi int) []float32 { return matrix[lo*s.width : hi*s.width] }

// indexOf returns where in the tensor the input meets the slab's first output.
func (s *slab) indexOf(input int) int { return input*s.inputStride + s.first*s.outputStride }

// round takes the inputs in order, and passes each one's error on to those that are left.
func (s *slab) round() {
	copy(s.work, s.weights)
	clear(s.applied)
	for j, input := range s.calibration.order {
		if j%panel == 0 {
			if s.ctx.Err() != nil {
				return
			}
			for later := j; later < s.inputs; later++ {
				s.catchUp(later, j)
			}
		}
		s.catchUp(j, j)
		aims, index := s.rows(s.work, j, j+1), s.indexOf(input)
		weights := s.rows(s.weights, j, j+1)
		for output, aim := range aims {
			if s.search != nil && !s.chosen[index/s.size] {
				s.chooseBlock(index/s.size, j)
			}
			aims[output] = s.roundOne(index, s.allowed(aim, weights[output])) - aim
			index += s.outputStride
		}
	}
}

// allowed returns the aim, unless the weight is a pruned one that must stay 0.
func (s *slab) allowed(aim, weight float32) float32 {
	if s.zero && weight == 0 {
		return 0
	}
	return aim
}

// catchUp gives row j the residuals of the first done inputs that it has not had.
func (s *slab) catchUp(j, done int) {
	if from := s.applied[j]; from < done {
		kernels.AddRows(s.rows(s.work, j, j+1), s.rows(s.work, from, done), s.calibration.feedback[j][from:done])
		s.applied[j] = done
	}
}

// chooseBlock picks a table and a scale for a block's aims as they stand. It is the last moment to do so.
func (s *slab) chooseBlock(block, done int) {
	lo := block * s.size
	aims := s.values[:min(s.size, s.src.n-lo)]
	row, column := lo/s.columns, lo%s.columns
	for i := range aims {
		input, output := column, row
		if s.calibration.transposed {
			input, output = row, column
		}
		j := s.calibration.place[input]
		s.catchUp(j, done)
		at := j*s.width + output - s.first
		aims[i] = s.allowed(s.work[at], s.weights[at])
		column++
		if column == s.columns {
			row, column = row+1, 0
		}
	}
	le.PutUint16(s.coded.Words[2*block:], s.wordFor(aims, lo))
	s.chosen[block] = true
}

// wordFor returns the best word for these values of the block that starts at lo, and leaves its codes in s.block.
func (s *slab) wordFor(values []float32, lo int) uint16 {
	b, extreme := &s.block[0], kernels.Extreme(values)
	b.resize(len(values))
	b.w = s.src.importances(b.room[:len(values)], lo)
	s.search.normalize(b, values, extreme)
	s.search.choose(s.block)
	return s.search.roundScale(b, extreme, s.grid)
}

// levelsAt returns the table and the scale of the weight at an index.
func (t *Tensor) levelsAt(index int) (levels []float32, scale float32) {
	c := &t.coded
	if t.span != 0 {
		return c.Levels[index/t.span<<c.Bits:][:1<<c.Bits], math.Float32frombits(c.Base)
	}
	return t.levelsOf(le.Uint16(c.Words[2*(index/c.Block):]))
}

func (t *Tensor) levelsOf(word uint16) (levels []float32, scale float32) {
	c := &t.coded
	if m := uint32(word) & (wordValues - 1) &^ uint32(c.TableMask); m != 0 {
		scale = math.Float32frombits(c.Base + m*c.Step | uint32(word&wordValues)<<16)
	}
	return c.Levels[int(word)&c.TableMask<<c.Bits:][:1<<c.Bits], scale
}

// roundOne gives a weight the code of the level nearest to aim, and returns that level.
func (r *refiner) roundOne(index int, aim float32) float32 {
	levels, scale := r.levelsAt(index)
	twice := 2 * aim / scale
	code := 0
	for step := len(levels) / 2; step > 0; step /= 2 {
		// The sign of the difference stands for a branch, which could not be predicted.
		code += step & int(int32(math.Float32bits(levels[code+step-1]+levels[code+step]-twice))>>31)
	}
	if scale == 0 {
		code = 0 // the sign of a NaN depends on the machine
	}
	r.codes[index] = uint8(code)
	return float32(levels[code] * scale)
}

func (r *refiner) valueAt(index int) float32 {
	levels, scale := r.levelsAt(index)
	return float32(levels[r.codes[index]] * scale)
}

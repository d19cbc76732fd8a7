package packed

import "github.com/condense-go/condense/kernels"

// setErrors sets work to how far each weight's level is from it.
func (s *slab) setErrors() {
	for j, input := range s.calibration.order {
		index, row := s.indexOf(input), s.rows(s.work, j, j+1)
		for output, w := range s.rows(s.weights, j, j+1) {
			row[output] = s.valueAt(index) - w
			index += s.outputStride
		}
	}
}

// descend is a pass of coordinate descent: each input in turn takes the best codes, given all the others.
func (s *slab) descend() {
	s.setErrors()
	c, errors := s.calibration, s.work
	gradients, aims := make([]float32, panel*s.width), make([]float32, s.width)
	for lo := 0; lo < s.inputs && s.ctx.Err() == nil; lo += panel {
		hi := min(lo+panel, s.inputs)
		// The other panels' errors stay as they are while this one changes, so their share comes first.
		clear(gradients)
		for from := 0; from < s.inputs; from += panel {
			to := min(from+panel, s.inputs)
			for j := lo; j < hi && from != lo; j++ {
				gradient, moments := s.rows(gradients, j-lo, j-lo+1), c.moments[j*s.inputs:]
				kernels.AddRows(gradient, s.rows(errors, from, to), moments[from:to])
			}
		}
		for j := lo; j < hi; j++ {
			gradient, moments := s.rows(gradients, j-lo, j-lo+1), c.moments[j*s.inputs:]
			kernels.AddRows(gradient, s.rows(errors, lo, hi), moments[lo:hi])
			weights, row := s.rows(s.weights, j, j+1), s.rows(errors, j, j+1)
			for output, w := range weights {
				aims[output] = s.allowed(w+row[output]-gradient[output]/moments[j], w)
			}
			index := s.indexOf(c.order[j])
			if s.search != nil && c.transposed && s.columns%s.size == 0 {
				for at := 0; at < s.width; at += s.size {
					s.chooseAgain(aims[at:][:s.size], index+at)
				}
			}
			for output, w := range weights {
				row[output] = s.roundOne(index, aims[output]) - w
				index += s.outputStride
			}
		}
	}
}

// chooseAgain gives a block that lies in one input another table and scale, if those serve its aims better.
func (s *slab) chooseAgain(aims []float32, lo int) {
	word := s.wordFor(aims, lo)
	b := &s.block[0]
	levels, scale := s.levelsOf(word)
	oldLevels, oldScale := s.levelsAt(lo)
	var gain float32
	for i, aim := range aims {
		before := float32(oldLevels[s.codes[lo+i]]*oldScale) - aim
		after := float32(levels[b.codes[i]]*scale) - aim
		gain += float32(b.w[i] * (float32(before*before) - float32(after*after)))
	}
	if gain > 0 {
		le.PutUint16(s.coded.Words[2*(lo/s.size):], word)
	}
}

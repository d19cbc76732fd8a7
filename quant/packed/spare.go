package packed

import (
	"math"
	"slices"
)

// A table without a level of 0 can take a small weight further from its value than 0 is. Where that harms a
// whole row or channel, or nearly all of a block, those blocks choose again among the tables that have a 0.

// leastChannel is the fewest weights that count as a channel, in a dimension other than the first.
const leastChannel = 8

// axis sums, for each index of one dimension, how much nearer its weights are than zeros would be.
type axis struct {
	stride int // the weights from one index to the next
	gains  []float64
}

// axesOf has only the rows for a calibrated layer, in which a weak input's weights rightly serve the others.
func (s *scaled) axesOf(shape []int) (axes []axis) {
	n := s.src.n
	if len(shape) < 2 {
		return []axis{{n, make([]float64, 1)}}
	}
	stride := n
	for i, length := range shape {
		stride /= length
		if i == 0 || s.calibration == nil && length > 1 && n/length >= leastChannel {
			axes = append(axes, axis{stride, make([]float64, length)})
		}
	}
	return axes
}

// add takes the gains of the weights from index lo on.
func (a axis) add(gains []float64, lo int) {
	index, left := lo/a.stride%len(a.gains), a.stride-lo%a.stride
	for len(gains) > 0 {
		var n int
		if a.stride == 1 {
			n = min(len(gains), len(a.gains)-index)
			sums := a.gains[index:][:n]
			for i, gain := range gains[:n] {
				sums[i] += gain
			}
			index = 0
		} else {
			n = min(len(gains), left)
			var sum float64
			for _, gain := range gains[:n] {
				sum += gain
			}
			a.gains[index] += sum
			index, left = (index+1)%len(a.gains), a.stride
		}
		gains = gains[n:]
	}
}

// harmedBlocks marks the blocks that have a weight of a harmed row or channel, or that are nearly all harmed.
func (s *scaled) harmedBlocks(t *Tensor) ([]bool, error) {
	n, marked := s.src.n, make([]bool, len(s.extremes))
	axes := s.axesOf(t.shape)
	// Each part has sums of its own, and their number does not depend on the threads.
	parts := min(max(n/(64*len(axes[0].gains)+1<<16), 1), 16)
	size, batch := ceilDiv(len(marked), parts)*s.size, blocksInBatch(s.size)*s.size
	sums := make([][]axis, parts)
	err := s.inParallel(parts, func() func(int) {
		buffer, decoded := make([]float32, batch), make([]float32, batch)
		gains := make([]float64, batch)
		return func(part int) {
			sums[part] = s.axesOf(t.shape)
			end := min(n, (part+1)*size)
			for lo := part * size; lo < end; lo += batch {
				x := s.src.values(buffer[:min(batch, end-lo)], lo)
				t.expand(decoded[:len(x)], lo)
				for i, v := range x {
					gains[i] = float64(decoded[i]) * (2*float64(v) - float64(decoded[i])) // x² − (x−x̂)²
				}
				for _, a := range sums[part] {
					a.add(gains[:len(x)], lo)
				}
				for at := 0; at < len(x) && s.calibration == nil; at += s.size {
					marked[(lo+at)/s.size] = isMostlyHarmed(gains[at:min(at+s.size, len(x))])
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for i, a := range axes {
		for index := range a.gains {
			var gain float64
			for _, part := range sums {
				gain += part[i].gains[index]
			}
			for lo := index * a.stride; gain < 0 && lo < n; lo += len(a.gains) * a.stride {
				for block := lo / s.size; block <= (lo+a.stride-1)/s.size; block++ {
					marked[block] = true
				}
			}
		}
	}
	return marked, nil
}

// isMostlyHarmed holds of the neighbours of an outlier. In a usual block even 1-bit codes harm only a third.
func isMostlyHarmed(gains []float64) bool {
	harmed := 0
	for _, gain := range gains {
		harmed += int(math.Float64bits(gain+0) >> 63) // −0 + 0 is +0
	}
	return 4*harmed >= 3*len(gains)
}

// spare mends the encoding until nothing is harmed. Mending one row's blocks can harm the next,
// so it repeats, but no block is mended twice. Once it is refined, a weight need not have its nearest level.
func (s *scaled) spare(e *encoding, refined bool) error {
	safe := e.search.zeroTables()
	if safe == e.search && !refined {
		return nil // every weight took its nearest level, and 0 was one of them
	}
	mended := make([]bool, len(s.extremes))
	for {
		marked, err := s.harmedBlocks(e.Tensor)
		if err != nil {
			return err
		}
		var due []int
		for block := range marked {
			if marked[block] && !mended[block] {
				due, mended[block] = append(due, block), true
			}
		}
		if len(due) == 0 {
			return nil
		}
		batches := slices.Collect(slices.Chunk(due, blocksInBatch(s.size)))
		err = s.inParallel(len(batches), func() func(int) {
			room, codes := newBlocks(1, s.size, s.src.isWeighted())
			return func(job int) {
				for _, block := range batches[job] {
					s.encodeRun(e, safe, block, room, codes)
				}
			}
		})
		if err != nil {
			return err
		}
	}
}

package files

// band is the rows from first up to end, which are packed by one recipe. Most tensors are one band.
type band struct {
	first, end int
	recipe
}

// bandOverhead is the most bytes that a stack adds to each of its bands.
const bandOverhead = 16

// cutIntoBands lets a budget treat the rows of a large layer by how much they matter. A vocabulary lists its
// words roughly by frequency, so neighbouring rows are alike.
func (t *packTensor) cutIntoBands(sensitivity []float32) {
	const (
		// A smaller tensor would gain little. That also spares embeddings of positions, the later of
		// which a calibration may not have reached.
		leastWeights = 1 << 22
		pieces       = 32
		// A piece starts a band if its mean sensitivity differs by this factor, which is a quarter of a bit's worth.
		step = 1.4
	)
	rows := t.bands[0].end
	if !t.calibrated || t.statistics.Transposed || t.array.Len() < leastWeights || rows < pieces {
		return
	}
	t.bands[0].end = rows / pieces
	for i := 1; i < pieces; i++ {
		last := t.bands[len(t.bands)-1]
		end := int(int64(i+1) * int64(rows) / pieces)
		ratio := meanOf(sensitivity[last.end:end]) / meanOf(sensitivity[last.first:last.end])
		if ratio > step || ratio < 1/step {
			t.bands = append(t.bands, &band{first: last.end, end: end})
		} else {
			last.end = end
		}
	}
}

func meanOf(values []float32) (mean float64) {
	for _, v := range values {
		mean += float64(v)
	}
	return mean / float64(len(values))
}

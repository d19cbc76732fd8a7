package files

// PackReport says what packing did. As JSON, it is what "condense pack --json" prints.
type PackReport struct {
	Tensors []TensorReport `json:"tensors"`
	// These three are over the tensors that were packed, equal ones once. Error is the mean of theirs, by weights.
	Weights       int64   `json:"weights"`
	BitsPerWeight float64 `json:"bits_per_weight"`
	Error         float64 `json:"error"`

	InputBytes  int64 `json:"input_bytes"`
	OutputBytes int64 `json:"output_bytes"`
}

// TensorReport says what became of one tensor.
type TensorReport struct {
	Name    string  `json:"name"`
	Type    string  `json:"type"`
	Shape   []int64 `json:"shape"`
	Weights int64   `json:"weights"`
	// Bits is the width of a code, and Block the weights to a scale, or 0 without scales.
	Bits          int     `json:"bits,omitempty"`
	Block         int     `json:"block,omitempty"`
	BitsPerWeight float64 `json:"bits_per_weight"`
	// Error is Σ(x−x̂)²/Σx².
	Error float64 `json:"error"`
	// WorstRow is the index of the row with the greatest such error, which is WorstRowError.
	WorstRow      int     `json:"worst_row"`
	WorstRowError float64 `json:"worst_row_error"`
	// Bands is set if the rows differ in their bits or blocks. Bits and Block are then those of the widest codes.
	Bands []BandReport `json:"bands,omitempty"`
	// Calibrated says that the codes were chosen for the layer's output.
	Calibrated bool `json:"calibrated,omitempty"`
	// SameAs names an earlier tensor that this one equals. It is then not stored, and its BitsPerWeight is 0.
	SameAs string `json:"same_as,omitempty"`
	// Copied says why the tensor was copied unchanged, if it was.
	Copied string `json:"copied,omitempty"`
}

// BandReport is the recipe of some rows, which follow those of the band before.
type BandReport struct {
	Rows  int `json:"rows"`
	Bits  int `json:"bits"`
	Block int `json:"block,omitempty"`
}

func (r *TensorReport) setBands(bands []*band) {
	for _, b := range bands {
		if b.bits > r.Bits {
			r.Bits, r.Block = b.bits, b.block
		}
		if len(bands) > 1 {
			r.Bands = append(r.Bands, BandReport{b.end - b.first, b.bits, b.block})
		}
	}
}

func (job *packJob) report(inputBytes, outputBytes int64) *PackReport {
	r := &PackReport{
		Tensors: []TensorReport{}, Weights: countWeights(job.toPack()),
		InputBytes: inputBytes, OutputBytes: outputBytes,
	}
	for _, t := range job.tensors {
		row := TensorReport{
			Name: t.name, Type: t.array.Type.String(), Shape: append([]int64{}, t.array.Shape...),
			Weights: t.array.Len(), BitsPerWeight: bitsPerWeight(t.size, t.array.Len()),
		}
		stored := t.stored()
		row.Error, row.Copied = stored.relativeError, stored.reason
		if stored.reason == "" {
			row.setBands(stored.bands)
			row.WorstRow, row.WorstRowError = stored.rows.WorstRow, stored.rows.WorstRowError
			row.Calibrated = stored.calibrated
		}
		if t.twin != nil {
			row.SameAs = t.twin.name
		} else if t.reason == "" {
			r.BitsPerWeight += bitsPerWeight(t.size, r.Weights)
			r.Error += t.relativeError * float64(row.Weights) / float64(r.Weights)
		}
		r.Tensors = append(r.Tensors, row)
	}
	return r
}

// warnOfResults names the tensors that fared worse than was asked for.
func (job *packJob) warnOfResults() {
	var harmed, unseen, unlisted []string
	for _, t := range job.toPack() {
		if t.rows.RowsWorseThanZeros > 0 {
			harmed = append(harmed, t.name)
		}
		if t.statistics != nil && !t.calibrated {
			unseen = append(unseen, t.name)
		}
		if t.statistics == nil && job.Calibration != nil {
			unlisted = append(unlisted, t.name)
		}
	}
	if len(harmed) > 0 {
		job.warnf("rows of %s are further from their weights than zeros would be; block scales prevent that",
			someOf(harmed))
	}
	if len(unseen) > 0 {
		job.warnf("packed without calibration, since they saw no input or did not move the output: %s", someOf(unseen))
	}
	if len(unlisted) > 0 {
		job.warnf("packed without calibration, since %s has no layer for them: %s",
			job.Calibration.Name(), someOf(unlisted))
	}
}

func bitsPerWeight(bytes, weights int64) float64 {
	if weights == 0 {
		return 0
	}
	return 8 * float64(bytes) / float64(weights)
}

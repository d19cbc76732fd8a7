package files

// PackReport says what packing did. As JSON, it is what "condense pack --json" prints.
type PackReport struct {
	Tensors []TensorReport `json:"tensors"`
	// These three are over the tensors that were packed. Error is the mean of theirs, by weights.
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
	// Copied says why the tensor was copied unchanged, if it was.
	Copied string `json:"copied,omitempty"`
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
			Error: t.relativeError, Copied: t.reason,
		}
		if t.reason == "" {
			row.Bits, row.Block = t.recipe.bits, t.recipe.block
			r.BitsPerWeight += bitsPerWeight(t.size, r.Weights)
			r.Error += t.relativeError * float64(row.Weights) / float64(r.Weights)
		}
		r.Tensors = append(r.Tensors, row)
	}
	return r
}

func bitsPerWeight(bytes, weights int64) float64 {
	if weights == 0 {
		return 0
	}
	return 8 * float64(bytes) / float64(weights)
}

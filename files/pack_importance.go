package files

import (
	"context"
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/input"
)

// findImportance pairs tensors with their namesakes among the importances, or the only
// one that is packed with a .npy file or plain array.
func (job *packJob) findImportance() error {
	file, err := job.Importance.arrays()
	if err != nil {
		return err
	}
	byName, candidates := arraysByName(file), job.toPack()
	if unnamed := byName[""]; unnamed != nil && len(candidates) == 1 {
		byName[candidates[0].name] = unnamed
	}
	used := false
	for _, t := range job.tensors {
		importance, stored := byName[t.name], t.stored()
		if importance == nil || stored.reason != "" {
			continue
		}
		used = true
		if err := checkImportance(importance, t.array); err != nil {
			return err
		}
		stored.importance = append(stored.importance, importance)
	}
	if !used {
		return fmt.Errorf("%s: holds no importance for any tensor that is packed; their names must be the same",
			file.Name())
	}
	return nil
}

func checkImportance(importance, tensor *input.Array) error {
	if err := importance.Check(); err != nil {
		return err
	}
	shape := tensor.Shape
	weights, last := tensor.Len(), len(shape)-1
	n, columns := importance.Len(), weights/shape[0]
	isFlat := n == weights && len(importance.Shape) <= 1
	if slices.Equal(importance.Shape, shape) || isFlat || n == columns {
		return nil
	}
	if last < 2 {
		return fmt.Errorf("%s: must be an array of shape %v, or of a value for each of %d columns",
			importance, shape, columns)
	}
	byExpert := slices.Delete(slices.Clone(shape), last-1, last)
	broadcast := slices.Replace(slices.Clone(shape), last-1, last, 1)
	if slices.Equal(importance.Shape, byExpert) || slices.Equal(importance.Shape, broadcast) {
		return nil
	}
	return fmt.Errorf("%s: must be an array of shape %v or %v, or of a value for each of %d columns",
		importance, shape, byExpert, columns)
}

// loadImportance returns the tensor's importance, or nil. Those of twins add up, if they have one length.
func (t *packTensor) loadImportance(ctx context.Context) (sum []float32, err error) {
	for _, array := range t.importance {
		values, err := loadNarrowed(ctx, array)
		if err != nil {
			return nil, err
		}
		at := int64(slices.IndexFunc(values, func(v float32) bool { return v < 0 || !isFinite(float64(v)) }))
		if at >= 0 {
			return nil, fmt.Errorf("%s: an importance must be a finite float32 and not negative", array.Locate(at))
		}
		if sum == nil {
			sum = values
			continue
		}
		if len(values) != len(sum) {
			return nil, fmt.Errorf("%s: must have the shape of %s, as their tensors are equal", array, t.importance[0])
		}
		for i, v := range values {
			sum[i] += v
		}
	}
	return sum, nil
}

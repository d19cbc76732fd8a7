package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/calibration"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/quant/packed"
)

// layerStatistics is a tensor's part of a calibration file, not yet read.
type layerStatistics struct {
	calibration.Layer
	file                         string
	moments, sensitivity, probes *input.Array
}

// findCalibration pairs the calibration's layers with the tensors, and checks that they are of this model.
func (job *packJob) findCalibration(ctx context.Context) error {
	if !job.Calibration.isOpen() {
		return errNotOpen
	}
	file := job.Calibration.in
	layers, err := calibration.Layers(mergedMetadata(file.Manifest().Parts))
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	arrays, find := arraysByName(file), job.tensorFinder()
	var strangers []string
	for _, layer := range layers {
		t := find(layer.Name)
		if t == nil {
			strangers = append(strangers, layer.Name)
			continue
		}
		s := &layerStatistics{
			Layer: layer, file: file.Name(), moments: arrays[layer.Name+calibration.Moments],
			sensitivity: arrays[layer.Name+calibration.Sensitivity], probes: arrays[layer.Name+calibration.Probes],
		}
		if err := s.check(ctx, t.array); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		if t.stored().statistics == nil {
			t.stored().statistics = s
		}
	}
	if len(strangers) == len(layers) {
		return fmt.Errorf("%s: is for another model: this has none of its layers %s", file.Name(), someOf(strangers))
	}
	if len(strangers) > 0 {
		job.warnf("%s: the model has no tensor for its layers %s", file.Name(), someOf(strangers))
	}
	return nil
}

func arraysByName(file *input.File) map[string]*input.Array {
	byName := map[string]*input.Array{}
	for _, array := range file.Arrays() {
		byName[array.Name] = array
	}
	return byName
}

// tensorFinder returns a look-up by name. Either side may have one more word in front, as a running model has
// "transformer.h.0" where its checkpoint has "h.0".
func (job *packJob) tensorFinder() func(name string) *packTensor {
	whole, shortened := map[string]*packTensor{}, map[string][]*packTensor{}
	for _, t := range job.tensors {
		_, rest, _ := strings.Cut(t.name, ".")
		whole[t.name], shortened[rest] = t, append(shortened[rest], t)
	}
	return func(name string) *packTensor {
		_, rest, _ := strings.Cut(name, ".")
		switch {
		case whole[name] != nil:
			return whole[name]
		case len(shortened[name]) == 1:
			return shortened[name][0]
		case strings.Contains(rest, "."):
			return whole[rest]
		}
		return nil
	}
}

func (s *layerStatistics) check(ctx context.Context, weights *input.Array) error {
	if s.moments == nil || s.sensitivity == nil || s.probes == nil {
		return fmt.Errorf("damaged: a tensor of the layer %.200q is missing", s.Name)
	}
	if len(s.moments.Shape) != 2 || s.moments.Shape[0] != s.moments.Shape[1] {
		return fmt.Errorf("damaged: the moments of the layer %.200q have shape %v", s.Name, s.moments.Shape)
	}
	shape := []int64{s.sensitivity.Len(), s.moments.Shape[0]}
	if s.Transposed {
		slices.Reverse(shape)
	}
	if !slices.Equal(shape, weights.Shape) {
		return fmt.Errorf("is for another model: its layer %.200q has shape %v, and this one's %v",
			s.Name, shape, weights.Shape)
	}
	if !weights.Type.IsFloat() || weights.Len() == 0 {
		return nil
	}
	probes, err := loadNarrowed(ctx, s.probes)
	if err != nil {
		return err
	}
	var failure error
	weightAt := forwardReader(weights, &failure)
	if !calibration.Matches(probes, weights.Len(), weightAt) && failure == nil {
		return fmt.Errorf("is for another model: its layer %.200q had other weights", s.Name)
	}
	return failure
}

// forwardReader returns single values at rising indices, and leaves any error in failure.
func forwardReader(array *input.Array, failure *error) func(index int64) float64 {
	var r *input.Reader
	r, *failure = array.Open()
	chunk := make([]float64, min(array.Len(), chunkLength))
	var start, end int64
	return func(index int64) float64 {
		for *failure == nil && index >= end {
			var n int
			n, *failure = r.ReadFloat64(chunk[:min(int64(len(chunk)), array.Len()-end)])
			start, end = end, end+int64(n)
		}
		if *failure != nil {
			return 0
		}
		return chunk[index-start]
	}
}

// load gives a tensor its calibration, unless the layer saw no input.
func (s *layerStatistics) load(ctx context.Context, t *loadedTensor, threads int) error {
	moments, err := loadNarrowed(ctx, s.moments)
	if err != nil {
		return err
	}
	t.sensitivity, err = loadNarrowed(ctx, s.sensitivity)
	if err != nil {
		return err
	}
	layer := packed.Layer{Moments: moments, Sensitivity: t.sensitivity, Transposed: s.Transposed}
	t.calibration, err = packed.NewCalibration(ctx, layer, threads)
	if err == nil || errors.Is(err, packed.ErrNoInput) {
		return nil
	}
	return fmt.Errorf("%s: layer %.200q: %w", s.file, s.Name, err)
}

// Package calibration reads the list of layers in a calibration file, which is a .safetensors file with
// three tensors for each. docs/calibration.md specifies it.
package calibration

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// Version is the newest that is read.
const Version = 1

// The keys of the metadata.
const (
	versionKey = "condense.calibration"
	layersKey  = "condense.layers"
)

// A layer's tensors have its name, and then these.
const (
	Moments     = ":moments"
	Sensitivity = ":sensitivity"
	Probes      = ":probes"
)

// Layer is one matrix of weights that was watched.
type Layer struct {
	Name string `json:"name"`
	// Transposed means that the rows of the weights are their inputs.
	Transposed bool `json:"transposed"`
}

// Layers returns those that a file's metadata lists.
func Layers(metadata map[string]string) ([]Layer, error) {
	text, found := metadata[versionKey]
	version, err := strconv.Atoi(text)
	switch {
	case !found:
		return nil, errors.New("is not a calibration file: make one with condense-calibrate, of the Python package")
	case err != nil || version < 1:
		return nil, fmt.Errorf("damaged: its version is %.40q", text)
	case version > Version:
		return nil, fmt.Errorf("has version %d of the calibration format, but this release reads up to version %d; "+
			"update condense", version, Version)
	}
	var layers []Layer
	if err := json.Unmarshal([]byte(metadata[layersKey]), &layers); err != nil {
		return nil, fmt.Errorf("damaged list of layers: %w", err)
	}
	listed := map[string]bool{}
	for _, layer := range layers {
		if listed[layer.Name] {
			return nil, fmt.Errorf("damaged: it lists the layer %.200q twice", layer.Name)
		}
		listed[layer.Name] = true
	}
	return layers, nil
}

// tolerance is well above the rounding of bfloat16, and well below what another training gives.
const tolerance = 0.05

// Matches reports whether probes are of these n weights. Probe i of m is the weight at i·n/m.
func Matches(probes []float32, n int64, weight func(index int64) float64) bool {
	var miss, total float64
	for i, probe := range probes {
		w := weight(int64(i) * n / int64(len(probes)))
		miss += (w - float64(probe)) * (w - float64(probe))
		total += w * w
	}
	return math.Sqrt(miss) <= tolerance*math.Sqrt(total) || math.IsNaN(total) || math.IsInf(total, 0)
}

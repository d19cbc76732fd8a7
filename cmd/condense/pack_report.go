package main

import (
	"fmt"
	"strings"
)

// packReport says what pack did. Its totals are over the packed tensors.
type packReport struct {
	Tensors       []packedTensorReport `json:"tensors"`
	Weights       int64                `json:"weights"`
	BitsPerWeight float64              `json:"bits_per_weight"`
	Error         float64              `json:"error"`
	InputBytes    int64                `json:"input_bytes"`
	OutputBytes   int64                `json:"output_bytes"`
}

type packedTensorReport struct {
	Name          string  `json:"name"`
	Type          string  `json:"type"`
	Shape         []int64 `json:"shape"`
	Weights       int64   `json:"weights"`
	Bits          int     `json:"bits,omitempty"`
	Block         int     `json:"block,omitempty"`
	BitsPerWeight float64 `json:"bits_per_weight"`
	Error         float64 `json:"error"`
	Copied        string  `json:"copied,omitempty"` // the reason
}

func (job *packJob) report(inputBytes, outputBytes int64) packReport {
	r := packReport{Tensors: []packedTensorReport{}, Weights: countWeights(job.toPack()), InputBytes: inputBytes, OutputBytes: outputBytes}
	for _, t := range job.tensors {
		row := packedTensorReport{
			Name: t.name, Type: t.array.Type.String(), Shape: append([]int64{}, t.array.Shape...), Weights: t.array.Len(),
			BitsPerWeight: bitsPerWeight(t.size, t.array.Len()), Error: t.relativeError, Copied: t.reason,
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

func (c *console) printPack(r packReport, asJSON bool) error {
	if asJSON {
		return c.printJSON(r)
	}
	t, copied := newTable("tensor", "type", "shape", ">weights", ">bits/weight", ">error", ""), 0
	for _, row := range r.Tensors {
		if row.Copied != "" {
			t.add(row.Name, row.Type, formatShape(row.Shape), formatCount(row.Weights), "", "", "copied: "+row.Copied)
			copied++
		} else {
			t.add(row.Name, row.Type, formatShape(row.Shape), formatCount(row.Weights), fmt.Sprintf("%.3f", row.BitsPerWeight), fmt.Sprintf("%#.3g", row.Error))
		}
	}
	if r.Weights > 0 {
		t.add("total packed", "", "", formatCount(r.Weights), fmt.Sprintf("%.3f", r.BitsPerWeight), fmt.Sprintf("%#.3g", r.Error))
	}
	c.printTable(t)
	c.printf("\n%s packed, %s copied; %s became %s\n",
		formatCount(len(r.Tensors)-copied), formatCount(copied), formatBytes(r.InputBytes), formatBytes(r.OutputBytes))
	return nil
}

func formatShape(shape []int64) string {
	if len(shape) == 0 {
		return "scalar"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "x")
}
